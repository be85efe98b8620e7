package barrier

import "math"

// network is a flow network, solved by Dinic's algorithm. Edge e's reverse is e^1.
type network struct {
	edges [][]int // by node
	head  []int   // by edge
	spare []int   // by edge: the capacity not yet used
}

const (
	source = iota
	sink
	unlimited = math.MaxInt32
)

func newNetwork() *network { return &network{edges: make([][]int, 2)} }

func (n *network) addNode() int {
	n.edges = append(n.edges, nil)
	return len(n.edges) - 1
}

func (n *network) addEdge(from, to, capacity int) {
	n.edges[from] = append(n.edges[from], len(n.head))
	n.edges[to] = append(n.edges[to], len(n.head)+1)
	n.head = append(n.head, to, from)
	n.spare = append(n.spare, capacity, 0)
}

// minCut returns, for each node, whether it is on the source's side of the minimum cut nearest to the source.
func (n *network) minCut() []bool {
	level := n.levels()
	for ; level[sink] > 0; level = n.levels() {
		tried := make([]int, len(n.edges))
		for pushed := true; pushed; {
			pushed = n.push(source, unlimited, level, tried) > 0
		}
	}
	reached := make([]bool, len(level))
	for node, l := range level {
		reached[node] = l > 0
	}
	return reached
}

// levels numbers the nodes from 1 by their distance from the source along edges with spare capacity.
func (n *network) levels() []int {
	level := make([]int, len(n.edges))
	level[source] = 1
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		for _, e := range n.edges[queue[0]] {
			if to := n.head[e]; n.spare[e] > 0 && level[to] == 0 {
				level[to] = level[queue[0]] + 1
				queue = append(queue, to)
			}
		}
	}
	return level
}

// push sends flow along one shortest path from node to the sink, and returns how much.
func (n *network) push(node, limit int, level, tried []int) int {
	if node == sink {
		return limit
	}
	for ; tried[node] < len(n.edges[node]); tried[node]++ {
		e := n.edges[node][tried[node]]
		if n.spare[e] == 0 || level[n.head[e]] != level[node]+1 {
			continue
		}
		if flow := n.push(n.head[e], min(limit, n.spare[e]), level, tried); flow > 0 {
			n.spare[e] -= flow
			n.spare[e^1] += flow
			return flow
		}
	}
	return 0
}
