package main

import (
	"fmt"
	"math"
	"slices"
)

const blockSize, blocks = 128, 3

func scan(g *group) {
	in := save[int32](g, "in", g.integers(blocks*blockSize, -50, 50))
	heads := save[uint8](g, "heads", tabulate(len(in), func(int) int { return g.below(20) / 19 }))
	save[int32](g, "inclusive", tabulate(len(in), func(i int) int { return total(in[i-i%blockSize : i+1]) }))
	save[int32](g, "exclusive", tabulate(len(in), func(i int) int { return total(in[i-i%blockSize : i]) }))
	save[int32](g, "segments", tabulate(len(in), func(i int) int {
		first := i
		for first%blockSize != 0 && heads[first] == 0 {
			first--
		}
		return total(in[first : i+1])
	}))
	positive := slices.DeleteFunc(slices.Clone(in), func(x int) bool { return x <= 0 })
	save[int32](g, "positive_count", []int{len(positive)})
	save[int32](g, "positive", append(positive, make([]int, len(in)-len(positive))...))
}

func sorted(values []int) []int { return slices.Sorted(slices.Values(values)) }

func sorting(g *group) {
	keys := save[uint32](g, "keys", g.integers(blocks*blockSize, 0, 1023))
	for block := range slices.Chunk(keys, blockSize) {
		slices.Sort(block)
	}
	save[uint32](g, "sorted", keys)
	a, b := save[uint32](g, "a", sorted(g.integers(100, 0, 300))), save[uint32](g, "b", sorted(g.integers(157, 50, 400)))
	save[uint32](g, "merge", sorted(slices.Concat(a, b)))
}

func count(bins int, values []int) []int {
	counts := make([]int, bins)
	for _, v := range values {
		counts[v]++
	}
	return counts
}

func histogram(g *group) {
	bytes := save[uint8](g, "bytes", tabulate(2000, func(int) int { return g.below(1 + g.below(256)) }))
	save[uint32](g, "count_bytes", count(256, bytes))
	save[uint32](g, "count_pairs", count(64, tabulate(len(bytes)-1, func(i int) int { return bytes[i]>>5<<3 | bytes[i+1]>>5 })))

	samples, weights := save[float32](g, "samples", g.floats(600)), save[float32](g, "weights", g.floats(600))
	sums := make([]float64, 16)
	for i, x := range samples {
		if bin := int(math.Floor(16*x)) + 8; bin >= 0 && bin < len(sums) {
			sums[bin] += weights[i]
		}
	}
	save[float32](g, "sum_weights", sums)

	centres := save[float32](g, "centres", g.floats(2*7))
	labels := save[int32](g, "labels", tabulate(len(samples)/2, func(i int) int {
		distances := tabulate(7, func(c int) float64 { return math.Hypot(samples[2*i]-centres[2*c], samples[2*i+1]-centres[2*c+1]) })
		return slices.Index(distances, slices.Min(distances))
	}))
	save[int32](g, "sizes", count(7, labels))
}

func pipeline(g *group) {
	for _, n := range []int{1, 257, 1000} {
		in := save[int32](g, fmt.Sprint("in_", n), g.integers(n, -50, 50))
		save[int32](g, fmt.Sprint("sums_", n), tabulate(n, func(i int) int { return total(in[:i]) }))
		keys := save[uint32](g, fmt.Sprint("keys_", n), g.integers(n, 0, 255))
		save[uint32](g, fmt.Sprint("sorted_", n), slices.Sorted(slices.Values(keys)))
	}
}
