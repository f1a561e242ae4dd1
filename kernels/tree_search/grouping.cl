// Groups queries by the node that they stand at: count, scan (common/scan.cl), place. The order
// within a node is arbitrary, and affects no result.

// Near the root every query wants the same few counters, so a work-group first counts by itself.
#define LOCAL_NODES 1024

// `counts` is zeroed. A query's rank is its place among those at its node.
kernel void count_by_node(global const uint* nodes, uint query_count, global uint* counts,
                          global uint* ranks) {
  local uint own[LOCAL_NODES];
  for (uint i = get_local_id(0); i < LOCAL_NODES; i += GROUP) own[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint query = get_global_id(0);
  const bool present = query < query_count;
  const uint node = present ? nodes[query] : 0;
  uint rank = 0;
  if (present) rank = node < LOCAL_NODES ? atomic_inc(&own[node]) : atomic_inc(&counts[node]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_local_id(0); i < LOCAL_NODES; i += GROUP) {
    if (own[i] > 0) own[i] = atomic_add(&counts[i], own[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (present) ranks[query] = rank + (node < LOCAL_NODES ? own[node] : 0);
}

// `order` is filled with NO_QUERY.
kernel void place_by_node(global const uint* nodes, uint query_count, global const uint* starts,
                          global const uint* ranks, global uint* order) {
  const uint query = get_global_id(0);
  if (query < query_count) order[starts[nodes[query]] + ranks[query]] = query;
}
