package cpuify

import (
	"cmp"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// maxScratchBytes is the most scratchpad that a block may need: twice CUDA's limit of 512 KB for each of 1,024
// threads. Only the pages that are touched take memory.
const maxScratchBytes = 1 << 30

// packScratch gives each scratch op its offset. Allocations that are never live together share their space.
func packScratch(u *unit) {
	lives := scratchLives(u.f)
	slices.SortStableFunc(lives, func(x, y life) int { return cmp.Compare(x.first, y.first) })
	type shape struct{ size, align int64 }
	placed := map[shape][]life{} // by the time of their last use
	end := int64(0)
	for _, l := range lives {
		key := shape{l.op.Size, l.op.Align}
		if queue := placed[key]; len(queue) > 0 && queue[0].last < l.first {
			l.op.Number, placed[key] = queue[0].op.Number, queue[1:]
		} else {
			l.op.Number = (end + key.align - 1) &^ (key.align - 1)
			// One spare cache line keeps equal-sized slots from sharing cache sets.
			end = l.op.Number + key.size + 64
		}
		at, _ := slices.BinarySearchFunc(placed[key], l, func(x, y life) int { return cmp.Compare(x.last, y.last) })
		placed[key] = slices.Insert(placed[key], at, l)
		if end > maxScratchBytes {
			panic(diag.Errorf(u.f.Pos, "a block of this kernel needs more than %d MiB of private memory", maxScratchBytes>>20))
		}
	}
	if len(u.f.ThreadLoops()) == 0 {
		u.f.Kernel.Method = parallel.Distribute
	}
}

// life is the range of ops at the top of the block loop during which an allocation holds data.
type life struct {
	op          *parallel.Op
	first, last int
}

func scratchLives(f *parallel.Func) []life {
	body := f.BlockLoop().Body()
	times, now := map[*parallel.Op]int{}, 0
	for top := range body.Ops() {
		for op := range top.Walk() {
			times[op] = now
		}
		now++
	}
	var lives []life
	for _, op := range rewrite.Collect(body, rewrite.Is(parallel.OpScratch)) {
		reach := rewrite.Follow(op.Result())
		l := life{op, now, 0}
		if reach.Escapes {
			l.first, l.last = 0, now
		}
		for _, access := range reach.Accesses {
			l.first, l.last = min(l.first, times[access]), max(l.last, times[access])
		}
		lives = append(lives, l)
	}
	return lives
}
