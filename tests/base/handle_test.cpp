#include "base/handle.h"

#include <gmock/gmock.h>

#include <memory>

#include "support/environment.h"

namespace softdpa::test {
namespace {

class Apple;
class Pear;
struct c_apple : Handle<Apple> {};
struct c_pear : Handle<Pear> {};
class Apple : public c_apple {};
class Pear : public c_pear {};

TEST(Handle, RefusesNullDestroyedAndForeignHandles) {
  auto apple = std::make_unique<Apple>();
  const Pear pear;
  const c_apple* volatile handle = apple.get();
  EXPECT_EQ(&live(handle), apple.get());

  apple.reset();
  EXPECT_THAT(failure_of([&] { live(handle); }), testing::HasSubstr("destroyed"));
  handle = reinterpret_cast<const c_apple*>(&pear);
  EXPECT_THAT(failure_of([&] { live(handle); }), testing::HasSubstr("another kind"));
  handle = nullptr;
  EXPECT_THAT(failure_of([&] { live(handle); }), testing::HasSubstr("NULL"));
}

}  // namespace
}  // namespace softdpa::test
