package method

import (
	"cmp"
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// maxScratchBytes is the most scratchpad that a block may need: twice CUDA's limit of 512 KB for each of 1,024
// threads. Only the pages that are touched take memory.
const maxScratchBytes = 1 << 30

// PackScratch gives each scratch op its offset. Allocations that are never live together share their space.
func PackScratch(u *pass.Unit) {
	lives := scratchLives(u.Func)
	slices.SortStableFunc(lives, func(x, y life) int { return cmp.Compare(x.first, y.first) })
	type shape struct{ size, align int64 }
	placed := map[shape][]life{} // by the time of their last use
	end := int64(0)
	for _, l := range lives {
		key := shape{l.op.Size, l.op.Align}
		if queue := placed[key]; len(queue) > 0 && queue[0].last < l.first {
			l.op.Offset, placed[key] = queue[0].op.Offset, queue[1:]
		} else {
			l.op.Offset = (end + key.align - 1) &^ (key.align - 1)
			// One spare cache line keeps equal-sized slots from sharing cache sets.
			end = l.op.Offset + key.size + 64
		}
		at, _ := slices.BinarySearchFunc(placed[key], l, func(x, y life) int { return cmp.Compare(x.last, y.last) })
		placed[key] = slices.Insert(placed[key], at, l)
		if end > maxScratchBytes {
			panic(diag.Errorf(u.Func.Pos, "a block of this kernel needs more than %d MiB of private memory", maxScratchBytes>>20))
		}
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
	for _, op := range body.Collect(parallel.Is(parallel.OpScratch)) {
		uses := facts.UsesOf(op.Result())
		l := life{op, now, 0}
		if uses.Escapes {
			l.first, l.last = 0, now
		}
		for _, access := range uses.Accesses {
			l.first, l.last = min(l.first, times[access]), max(l.last, times[access])
		}
		lives = append(lives, l)
	}
	return lives
}
