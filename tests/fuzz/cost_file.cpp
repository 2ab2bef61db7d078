#include "costs/cost_file.h"

#include "fuzz/target.h"

namespace cosen::fuzz {

std::vector<std::string> seeds(const Scratch& /*scratch*/) {
  return {",a,A,1\na,0,1.5,2e3\nA,20,,1\n1,\"1,234.5\",1,0\n",
          "\uFEFFCosts in "
          "\u20AC\r\n\r\n;true;1;a;A\r\n;A;0,5;1.000;0\r\n;a;+1;0;2\r\n;1;0;1;1\r\nnote\r\n",
          "a\tA\t1\na\t0\t1\u00A0000\t1\nA\t1\t0\t1\n1\t1\t1\t0",
          "sep=|\n|a|A|1|why\na||1|1|so\nA|1||1\n1|1|1|\n"};
}

void read(const std::string& input, const Scratch& scratch) {
  const std::vector<std::string> classes{"1", "a", "A"};
  const Matrix costs = read_cost_file(scratch.write("costs.csv", input), classes);
  require(costs.rows() == 3 && costs.cols() == 3, "each class has a row and a column");
  require(costs.allFinite() && costs.minCoeff() >= 0, "costs are finite and not negative");
}

}  // namespace cosen::fuzz
