// Graphs, whether captured from streams or built node by node.
#ifndef HIPPORT_CPU_API_GRAPH_H
#define HIPPORT_CPU_API_GRAPH_H

#include <vector>

#include "api/vendor.h"

namespace hipport::cpu {

using GraphHandle = GPU(Graph_t);
using NodeHandle = GPU(GraphNode_t);

struct Graph {
  static constexpr bool kHasDefaults = false;

  struct Node {
    NodeHandle handle;  // The same in an executable as in the graph that it was made from.
    Work work;
    std::vector<NodeHandle> dependencies;
  };

  Node& add(Work work);
  Node* find(NodeHandle handle);
  // In the order in which the nodes were added, except that each waits for its dependencies.
  void run() const;

  std::vector<Node> nodes;
  GraphHandle captured_as = nullptr;  // A program may add nodes of its own while a stream captures it.
  bool is_invalidated = false;        // By a call that is not allowed while it is captured.
};

// A node is described by the call that would do the same on a stream.
using Call = std::function<Error(Stream)>;

Error capture_call(const Call& call, Work* work);
Error add_node(NodeHandle* node, GraphHandle graph, const NodeHandle* dependencies, size_t count, const Call& call);
// `graph` may be an executable one.
Error replace_node(const void* graph, NodeHandle node, const Call& call);

}  // namespace hipport::cpu

#endif
