#include "model/hub.h"

#include <gtest/gtest.h>

#include <future>

#include "core/files.h"
#include "model/loopback_server.h"
#include "model/pretrained.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

/// The three bytes "abc", with the sum that the SHA-256 standard gives for them.
constexpr HubFile abc{"owner/net", 3,
                      "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"};

std::string success(const std::string& body) {
  return "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + body;
}

class Hub : public testing::Test {
 protected:
  Hub() {
    for (const char* name : {"HF_TOKEN", "HF_HUB_OFFLINE", "HF_HUB_CACHE", "http_proxy"}) {
      unsetenv(name);
    }
    setenv("HF_HOME", (scratch / "home").c_str(), 1);
    setenv("HF_HUB_DOWNLOAD_TIMEOUT", "60", 1);
    setenv("no_proxy", "*", 1);
    use(good);
  }

  static void use(const LoopbackServer& server) { setenv("HF_ENDPOINT", server.url().c_str(), 1); }

  static std::string fetched() { return std::string(MappedFile(fetch(abc, {})).bytes()); }

  Scratch scratch;
  LoopbackServer good{success("abc")};
};

TEST_F(Hub, AFileIsDownloadedOnceWithProgress) {
  double done = 0;
  Monitor monitor;
  monitor.progress = [&](std::string_view, double share) { done = share; };
  EXPECT_EQ(MappedFile(fetch(abc, monitor)).bytes(), "abc");
  EXPECT_EQ(done, 1);
  EXPECT_EQ(fetched(), "abc");
  EXPECT_THAT(good.requests(),
              ElementsAre(StartsWith("GET /owner/net/resolve/main/model.safetensors ")));
}

TEST_F(Hub, ADamagedCopyIsDownloadedAgain) {
  write_atomically(fetch(abc, {}), "abd");
  EXPECT_EQ(fetched(), "abc");
  EXPECT_THAT(good.requests(), SizeIs(2));
}

TEST_F(Hub, ACopyThatPythonCachedIsUsed) {
  const std::string blob = "models--owner--net/blobs/" + std::string(abc.sha256);
  const auto in_home = scratch.write("home/hub/" + blob, "abc");
  EXPECT_EQ(fetch(abc, {}), in_home);
  const auto elsewhere = scratch.write("elsewhere/" + blob, "abc");
  setenv("HF_HUB_CACHE", (scratch / "elsewhere").c_str(), 1);
  EXPECT_EQ(fetch(abc, {}), elsewhere);
  EXPECT_THAT(good.requests(), IsEmpty());
}

TEST_F(Hub, ARedirectIsFollowedWithoutTheToken) {
  const LoopbackServer hub("HTTP/1.1 302 Found\r\nContent-Length: 0\r\nLocation: " + good.url() +
                           "/blob\r\n\r\n");
  use(hub);
  setenv("HF_TOKEN", "secret", 1);
  EXPECT_EQ(fetched(), "abc");
  EXPECT_THAT(hub.requests(), ElementsAre(HasSubstr("Authorization: Bearer secret")));
  EXPECT_THAT(good.requests(), ElementsAre(Not(HasSubstr("secret"))));
}

TEST_F(Hub, AProxyIsUsed) {
  const LoopbackServer proxy(success("abc"));
  setenv("http_proxy", proxy.url().c_str(), 1);
  unsetenv("no_proxy");
  unsetenv("NO_PROXY");
  EXPECT_EQ(fetched(), "abc");
  EXPECT_THAT(proxy.requests(), ElementsAre(StartsWith("GET " + good.url())));
}

TEST_F(Hub, AFailureNamesTheCauseAndTheWaysOutAndCachesNothing) {
  const std::vector<std::pair<std::string, std::string>> failures{
      {"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "404"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nab", "1 bytes"},
      {success("abd"), "SHA-256"},
      {success("<html>Log in to this network</html>"), "more than the file's 3 bytes"}};
  for (const auto& [reply, cause] : failures) {
    const LoopbackServer server(reply);
    use(server);
    EXPECT_THAT(fetched, fails_with(server.url(), cause, "--weights FILE", "--weights none"));
    EXPECT_TRUE(std::filesystem::is_empty(cache_folder() / "pretrained/owner/net"));
  }
}

TEST_F(Hub, ASilentServerIsGivenUpOn) {
  const LoopbackServer silent("");
  use(silent);
  setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1", 1);
  EXPECT_THAT(fetched, fails_with("too slow"));
}

TEST_F(Hub, OfflineUsesOnlyTheCache) {
  setenv("HF_HUB_OFFLINE", "True", 1);
  EXPECT_THAT(fetched, fails_with("HF_HUB_OFFLINE"));
  setenv("HF_HUB_OFFLINE", "0", 1);
  fetched();
  setenv("HF_HUB_OFFLINE", "1", 1);
  EXPECT_EQ(fetched(), "abc");
  EXPECT_THAT(good.requests(), SizeIs(1));
}

TEST_F(Hub, AMonitorThatThrowsStopsTheDownload) {
  Monitor monitor;
  monitor.progress = [](std::string_view, double) { throw std::logic_error("stop"); };
  EXPECT_THROW(fetch(abc, monitor), std::logic_error);
}

TEST_F(Hub, TwoRunsCanFetchAtOnce) {
  auto other = std::async(std::launch::async, fetched);
  EXPECT_EQ(fetched(), "abc");
  EXPECT_EQ(other.get(), "abc");
}

TEST_F(Hub, ACacheThatCannotBeMadeIsNamedBeforeDownloading) {
  scratch.write(".cache", "a file in the folder's place");
  EXPECT_THAT(fetched, fails_with("COSEN_CACHE"));
  EXPECT_THAT(good.requests(), IsEmpty());
}

TEST_F(Hub, EachPretrainedNetworkIsAskedForAndOtherBytesAreRefused) {
  for (const std::string name : {"resnet18", "resnet34", "resnet50", "vgg16"}) {
    EXPECT_THAT([&] { pretrained_weights(name, {}); }, fails_with("/timm/" + name, "SHA-256"));
  }
  EXPECT_THAT([] { pretrained_weights("resnet32", {}); },
              fails_with("no pretrained weights", "resnet18"));
}

}  // namespace
}  // namespace cosen
