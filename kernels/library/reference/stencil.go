package main

func stencil(g *group) {
	const side, edge = 27, 9 // of the square and of the cube that one field is read as
	field, filter := save[float32](g, "field", g.floats(side*side)), save[float32](g, "filter", g.floats(11))
	padded := append(append(make([]float64, 5), field...), make([]float64, 5)...)
	save[float32](g, "convolve", tabulate(len(field), func(i int) float64 { return product(1, 1, 11, filter, padded[i:])[0] }))
	save[float32](g, "heat", filtered(field, side, [9]float64{0, 0.125, 0, 0.125, 0.5, 0.125, 0, 0.125, 0}, clamp))
	save[float32](g, "laplacian", tabulate(len(field), func(i int) (result float64) {
		for _, stride := range []int{1, edge, edge * edge} {
			if at := i / stride % edge; at == 0 || at == edge-1 {
				return 0
			}
			result += field[i-stride] - 2*field[i] + field[i+stride]
		}
		return result
	}))

	image := save[uint8](g, "image", g.integers(45*20, 0, 255))
	across := filtered(image, 45, [9]int{-1, 0, 1, -2, 0, 2, -1, 0, 1}, clamp)
	down := filtered(image, 45, [9]int{-1, -2, -1, 0, 0, 0, 1, 2, 1}, clamp)
	save[uint8](g, "sobel", tabulate(len(image), func(i int) int {
		return min((max(across[i], -across[i])+max(down[i], -down[i]))/2, 255)
	}))

	cells := save[uint8](g, "cells", g.integers(16*16, 0, 1))
	for range 6 {
		for i, neighbours := range filtered(cells, 16, [9]int{1, 1, 1, 1, 0, 1, 1, 1, 1}, wrap) {
			if neighbours == 3 {
				cells[i] = 1
			} else if neighbours != 2 {
				cells[i] = 0
			}
		}
	}
	save[uint8](g, "life", cells)
}

func clamp(i, size int) int { return min(max(i, 0), size-1) }
func wrap(i, size int) int  { return (i + size) % size }

// filtered applies weights of 3 by 3, with a rule for the edges.
func filtered[T number](in []T, width int, weights [9]T, inside func(i, size int) int) []T {
	return tabulate(len(in), func(at int) T {
		return sum(9, func(w int) T {
			return weights[w] * in[inside(at/width+w/3-1, len(in)/width)*width+inside(at%width+w%3-1, width)]
		})
	})
}
