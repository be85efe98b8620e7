package main

import "slices"

const far = 1000000

// randomGraph returns the lengths of edges, or far. Most join vertices that are near in number, so that there are
// triangles, long paths and several components.
func randomGraph(g *group, n, edges int) [][]int {
	lengths := tabulate(n, func(int) []int { return slices.Repeat([]int{far}, n) })
	for range edges {
		u := g.below(n)
		v := (u + 1 + g.below(5)) % n
		if g.below(10) == 0 {
			v = (u + 1 + g.below(n-1)) % n
		}
		lengths[u][v] = 1 + g.below(20)
		lengths[v][u] = lengths[u][v]
	}
	return lengths
}

// dijkstra returns the distance of each vertex from a source, given what an edge of some length costs.
func dijkstra(lengths [][]int, source int, cost func(length int) int) []int {
	distances, done := slices.Repeat([]int{far}, len(lengths)), make([]bool, len(lengths))
	distances[source] = 0
	for range lengths {
		u := slices.Index(done, false)
		for v := range lengths {
			if !done[v] && distances[v] < distances[u] {
				u = v
			}
		}
		done[u] = true
		for v, length := range lengths[u] {
			if length != far {
				distances[v] = min(distances[v], distances[u]+cost(length))
			}
		}
	}
	return distances
}

func byLength(length int) int { return length }
func byHops(int) int          { return 1 }

func graph(g *group) {
	const n = 150
	lengths := randomGraph(g, n, 230)
	neighbours, starts := make([][]int, n), []int{0}
	var listed []int
	for u := range n {
		for v, length := range lengths[u] {
			if length != far {
				neighbours[u], listed = append(neighbours[u], v), append(listed, length)
			}
		}
		starts = append(starts, len(listed))
	}
	save[int32](g, "starts", starts)
	save[int32](g, "targets", slices.Concat(neighbours...))
	save[int32](g, "lengths", listed)

	hops := dijkstra(lengths, 0, byHops)
	save[int32](g, "breadth_first", tabulate(n, func(v int) int { return (hops[v]+1)%(far+1) - 1 }))
	save[int32](g, "shortest_paths", dijkstra(lengths, 0, byLength))
	save[int32](g, "components", tabulate(n, func(v int) int {
		return slices.IndexFunc(dijkstra(lengths, v, byHops), func(d int) bool { return d != far })
	}))
	save[int32](g, "triangles", tabulate(n, func(v int) (closed int) {
		for i, a := range neighbours[v] {
			for _, b := range neighbours[v][:i] {
				if lengths[a][b] != far {
					closed++
				}
			}
		}
		return closed
	}))

	ranks := save[float32](g, "ranks", tabulate(n, func(int) float64 { return float64(1+g.below(100)) / 8192 }))
	next := slices.Repeat([]float64{0.15 / n}, n)
	for u, list := range neighbours {
		for _, v := range list {
			next[v] += 0.85 * ranks[u] / float64(len(list))
		}
	}
	save[float32](g, "page_rank_step", next)

	small := randomGraph(g, 16, 28)
	for v := range small {
		small[v][v] = 0
	}
	save[int32](g, "direct", slices.Concat(small...))
	save[int32](g, "all_pairs", slices.Concat(tabulate(16, func(v int) []int { return dijkstra(small, v, byLength) })...))
}
