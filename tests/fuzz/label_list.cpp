#include "data/label_list.h"

#include "fuzz/target.h"

namespace cosen::fuzz {

std::vector<std::string> seeds(const Scratch& scratch) {
  for (const char* name : {"img/a.jpg", "img/b.jpg", "img/c.png", "masks/c.png"})
    scratch.write(name, "");
  return {
      "path,label,patient,split\nimg/a.jpg,cat,7,train\nimg/b.jpg,dog,,test\n",
      "\uFEFFPets\r\n\r\nClass;File name\r\n\"a;\"\"b\"\"\";.\\img\\a.jpg\r\n'=1,5;img/b.jpg\r\n",
      "sep=|\rimage_id|label\ra|cat\rb|\r", "C:\\Users\\IMG\\A.JPG\tcat\nimg/c\tcaf\u00e9\u00A0\n"};
}

void read(const std::string& input, const Scratch& scratch) {
  const Listing listing = read_label_list(scratch.write("list.csv", input), {}, {});
  require(!listing.samples.empty(), "a listing has images");
  for (const Sample& sample : listing.samples) {
    require(!sample.label.empty() && !sample.source.name.empty(),
            "an image has a label and a name");
  }
}

}  // namespace cosen::fuzz
