#include "server/datasets/store.h"

#include <fstream>
#include <vector>

#include "tests/support/expect.h"
#include "tests/support/scratch_folder.h"

namespace graphinfo {
namespace {

using absl::StatusCode;

class Store : public testing::Test {
 protected:
  size_t Files() const {
    size_t count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             state.path() / "datasets")) {
      count += entry.is_regular_file() ? 1 : 0;
    }
    return count;
  }

  const ScratchFolder state;
  const DatasetStore store = DatasetStore::Open(state.path()).value();
  const std::vector<double> values = {1, 2, 3, 4, 5, 6};
  const ArrayView table = ViewOf<double>(values, 2);
};

TEST_F(Store, NamesAnArrayByItsLayoutAndBytes) {
  const std::string id = *store.Put("ann", table, {});
  EXPECT_EQ(*store.Put("ann", table, {}), id);
  EXPECT_NE(*store.Put("ann", ViewOf<double>(values, 3), {}), id);
  EXPECT_EQ(store.Get("ann", id)->view.bytes, table.bytes);
  EXPECT_EQ(Files(), 2);
}

TEST_F(Store, AnIdOpensNothingOfAnotherOwner) {
  const std::string id = *store.Put("ann", table, {});
  EXPECT_TRUE(Fails(store.Get("bob", id), "no dataset", StatusCode::kNotFound));
  EXPECT_TRUE(Fails(store.Get("bob", "../ann/" + id), "hexadecimal"));
  EXPECT_TRUE(Fails(store.Get("bob/../ann", id), "a user's name"));
}

TEST_F(Store, AnUnfinishedDatasetLeavesNothing) {
  {
    auto writer = store.Create("ann", table.layout);
    ASSERT_TRUE(writer->Append(table.bytes.substr(8)).ok());
    EXPECT_TRUE(Fails(writer->Finish(), "needs 48 bytes, but 40 came"));
  }
  EXPECT_EQ(Files(), 0);
}

TEST_F(Store, ReadsFormatOneAndNamesWhatItCannotRead) {
  const std::string id(64, 'a');
  std::filesystem::create_directory(state.path() / "datasets/ann");
  // As docs/operations.md gives it: version, dtype, rank, shape; then the
  // elements.
  const auto get = [&](int32_t version, int32_t rows) {
    const std::array<int32_t, 16> words = {version, 4, 1, rows, 0, 0, 0, 0,
                                           0,       0, 0, 0,    0, 0, 7, -9};
    (std::ofstream(state.path() / "datasets/ann" / id) << "GIDATSET")
        .write(reinterpret_cast<const char*>(words.data()), sizeof(words));
    return store.Get("ann", id);
  };
  std::vector<double> read(2);
  get(1, 2).value().view.CopyTo(read);
  EXPECT_THAT(read, testing::ElementsAre(7, -9));
  EXPECT_TRUE(Fails(get(1, 3), "damaged", StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(get(2, 2), "format 2", StatusCode::kFailedPrecondition));
}

}  // namespace
}  // namespace graphinfo
