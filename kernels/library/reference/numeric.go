package main

import (
	"math"
	"slices"
)

func product[T number](m, n, k int, a, b []T) []T {
	return tabulate(m*n, func(at int) T { return sum(k, func(i int) T { return a[at/n*k+i] * b[i*n+at%n] }) })
}

func matrix(g *group) {
	const m, k = 20, 45
	a, b, x := save[float32](g, "a", g.floats(m*k)), save[float32](g, "b", g.floats(m*k)), save[float32](g, "x", g.floats(k))
	save[float32](g, "saxpy", tabulate(m*k, func(i int) float64 { return 2.5*a[i] + b[i] }))
	save[float32](g, "sgemm", product(m, m, k, a, b))
	save[float32](g, "gemv", product(m, 1, k, a, x))
	save[float32](g, "transpose", tabulate(m*k, func(i int) float64 { return a[i%m*k+i/m] }))

	a8, b8 := save[int8](g, "a8", g.integers(18*33, -128, 127)), save[int8](g, "b8", g.integers(33*26, -128, 127))
	save[int32](g, "gemm_int8", product(18, 26, 33, a8, b8))

	const rows = 100
	dense, starts := make([]float64, rows*k), []int{0}
	var columns []int
	var values []float64
	for i := range dense {
		if g.below(20) < i/k%5 {
			dense[i] = g.floats(1)[0]
			columns, values = append(columns, i%k), append(values, dense[i])
		}
		if i%k == k-1 {
			starts = append(starts, len(values))
		}
	}
	save[int32](g, "starts", starts)
	save[int32](g, "columns", columns)
	save[float32](g, "values", values)
	save[float32](g, "spmv_csr", product(rows, 1, k, dense, x))

	// The right-hand side is made from the solution, so nothing here solves anything.
	lower := g.floats(m * m)
	for row := range m {
		lower[row*m+row] += 4
		clear(lower[row*m+row+1 : (row+1)*m])
	}
	solution := save[float64](g, "forward_substitute", g.floats(m))
	save[float64](g, "right", product(m, 1, m, save[float64](g, "lower", lower), solution))
}

func moments(values []float64) (mean, variance float64) {
	n := len(values)
	mean = total(values) / float64(n)
	return mean, sum(n, func(i int) float64 { return (values[i] - mean) * (values[i] - mean) }) / float64(n)
}

func reduce(g *group) {
	const n = 1000
	x, y := save[float32](g, "x", g.floats(n)), save[float32](g, "y", g.floats(n))
	whole := save[int32](g, "whole", g.integers(n, -20, 40))
	save[float32](g, "sum_tree", tabulate(8, func(block int) float64 { return total(x[128*block : min(128*block+128, n)]) }))
	save[float32](g, "sum_x", []float64{total(x)})
	save[int32](g, "sum_whole", []int{total(whole)})
	save[float64](g, "dot", product(1, 1, n, x, y))
	save[int32](g, "row_argmax", tabulate(10, func(i int) int {
		row := whole[100*i:][:100]
		return slices.Index(row, slices.Max(row))
	}))
	means, variances := make([]float64, 50), make([]float64, 50)
	for col := range means {
		means[col], variances[col] = moments(tabulate(20, func(row int) float64 { return x[50*row+col] }))
	}
	save[float32](g, "means", means)
	save[float32](g, "variances", variances)
}

func softmax(scores []float64) []float64 {
	all := sum(len(scores), func(i int) float64 { return math.Exp(scores[i]) })
	return tabulate(len(scores), func(i int) float64 { return math.Exp(scores[i]) / all })
}

func attention(g *group) {
	const tokens, depth, cols = 40, 16, 160
	q, k := save[float32](g, "q", g.floats(tokens*depth)), save[float32](g, "k", g.floats(tokens*depth))
	v, gain := save[float32](g, "v", g.floats(tokens*depth)), save[float32](g, "gain", g.floats(cols))
	var soft, normal, rotated, attended []float64
	for row := range slices.Chunk(q, cols) {
		mean, variance := moments(row)
		soft = append(soft, softmax(row)...)
		normal = append(normal, tabulate(cols, func(i int) float64 { return (row[i] - mean) / math.Sqrt(variance+1e-5) * gain[i] })...)
	}
	for token := range tokens {
		query := q[token*depth:][:depth]
		for pair := range depth / 2 {
			sin, cos := math.Sincos(float64(token) * math.Pow(10000, -2*float64(pair)/depth))
			turned := complex(query[2*pair], query[2*pair+1]) * complex(cos, sin)
			rotated = append(rotated, real(turned), imag(turned))
		}
		scores := product(token+1, 1, depth, k, query)
		weights := softmax(tabulate(token+1, func(j int) float64 { return scores[j] / math.Sqrt(depth) }))
		attended = append(attended, product(1, depth, token+1, weights, v)...)
	}
	save[float32](g, "softmax", soft)
	save[float32](g, "layer_norm", normal)
	save[float32](g, "rotate", rotated)
	save[float32](g, "attention", attended)
}
