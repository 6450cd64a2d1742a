#include <pugixml.hpp>

#include "absl/strings/ascii.h"
#include "client/io/graph_file.h"
#include "client/io/records.h"
#include "client/io/text.h"

namespace graphinfo {
namespace {

// The weight of an edge, through the keys that declare it. NetworkX declares
// one for each type.
class Weights {
 public:
  Weights(const pugi::xml_node& root, const std::string& attribute,
          GraphFile& file) {
    for (const pugi::xml_node& key : root.children("key")) {
      const std::string_view scope = key.attribute("for").as_string("all");
      const std::string name =
          key.attribute("attr.name").as_string(key.attribute("id").value());
      if (scope != "edge" && scope != "all") continue;
      if (attribute.empty() ? absl::AsciiStrToLower(name) != "weight"
                            : name != attribute) {
        file.notes.push_back(
            absl::StrCat("left out the edge attribute \"", name, "\""));
        continue;
      }
      if (keys_.empty())
        file.notes.push_back(absl::StrCat("weights from \"", name, "\""));
      keys_.push_back(key.attribute("id").value());
      if (!key.child("default").empty()) usual_ = key.child_value("default");
    }
  }

  bool declared() const { return !keys_.empty(); }

  std::string Of(const pugi::xml_node& edge) const {
    const char* text = usual_;
    for (const char* key : keys_) {
      if (const pugi::xml_node data =
              edge.find_child_by_attribute("data", "key", key);
          !data.empty())
        text = data.child_value();
    }
    return std::string(absl::StripAsciiWhitespace(text));
  }

 private:
  std::vector<const char*> keys_;
  const char* usual_ = "1";
};

}  // namespace

absl::StatusOr<GraphFile> ParseGraphMl(std::string_view text,
                                       const std::string& attribute) {
  pugi::xml_document document;
  const auto line = [&](ptrdiff_t offset) {
    return absl::StrCat("line ", CountLineEnds(text.substr(0, offset)) + 1);
  };
  const pugi::xml_parse_result parsed = document.load_buffer(
      text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed)
    return Invalid(line(parsed.offset),
                   " is not valid XML: ", parsed.description());
  const pugi::xml_node root = document.child("graphml");
  const pugi::xml_node graph = root.child("graph");
  if (graph.empty()) return Invalid("is XML, but holds no GraphML graph");
  if (!graph.next_sibling("graph").empty() || !graph.child("hyperedge").empty())
    return Invalid("holds several graphs, or hyperedges; save one plain graph");

  GraphFile file{"GraphML"};
  const Weights weights(root, attribute, file);
  if (!attribute.empty() && !weights.declared())
    return Invalid("has no edge attribute \"", attribute, "\"");
  for (const pugi::xml_node& node : graph.children("node")) {
    if (!node.child("graph").empty())
      return Invalid(line(node.offset_debug()),
                     " has a graph within a node; save one plain graph");
    file.nodes.push_back(file.ids.Code(node.attribute("id").value()));
  }
  const bool by_default =
      std::string_view(graph.attribute("edgedefault").value()) == "directed";
  const auto directed = [&](const pugi::xml_node& edge) {
    return edge.attribute("directed").as_bool(by_default);
  };
  file.directed =
      !graph
           .find_child([&](const pugi::xml_node& child) {
             return std::string_view(child.name()) == "edge" && directed(child);
           })
           .empty();
  for (const pugi::xml_node& edge : graph.children("edge")) {
    const int32_t source = file.ids.Code(edge.attribute("source").value());
    const int32_t target = file.ids.Code(edge.attribute("target").value());
    const std::optional<double> weight = ParseNumber(weights.Of(edge));
    if (!weight)
      return Invalid(line(edge.offset_debug()), " has the weight \"",
                     weights.Of(edge), "\", which is not a finite number");
    file.Add(source, target);
    if (*file.directed && !directed(edge) && source != target)
      file.Add(target, source);
    if (weights.declared()) file.weights.resize(file.ends.size() / 2, *weight);
  }
  return file;
}

}  // namespace graphinfo
