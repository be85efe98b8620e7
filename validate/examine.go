package validate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/launch"
)

// Writer says which thread is the last to store a value, when the interpreter runs the case.
type Writer struct {
	Kernel string `json:"kernel"`
	Launch int    `json:"launch"` // counting from 1
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Block  [3]int `json:"block"`
	Thread [3]int `json:"thread"`

	entry parallel.Pos // of the kernel
}

func (w *Writer) pos() parallel.Pos { return parallel.Pos{File: w.File, Line: w.Line, Col: w.Column} }

func (w *Writer) String() string {
	triple := func(v [3]int) string { return fmt.Sprintf("(%d,%d,%d)", v[0], v[1], v[2]) }
	return fmt.Sprintf("at %s, by block %s, thread %s", w.pos(), triple(w.Block), triple(w.Thread))
}

// examineFor limits each search for the cause of a wrong result, which is only a help.
const examineFor = 5 * time.Second

// examiner returns a function that adds likely causes to a wrong result: who writes the first wrong value of each
// buffer, and what the sanitizer finds.
func (b *builder) examiner(c *binding) func(context.Context, variant, *observation) {
	var suspects *[]diag.Diagnostic
	return func(ctx context.Context, v variant, seen *observation) {
		b.findWriters(ctx, c, seen.mismatches)
		if v.sanitize || c.SkipBounds || seen.err != nil {
			return
		}
		if suspects == nil {
			suspects = new(b.sanitize(ctx, c, false, examineFor).Findings)
		}
		seen.findings = *suspects
	}
}

// findWriters also puts the mismatches in the order of the launches that write them.
func (b *builder) findWriters(ctx context.Context, c *binding, mismatches []Mismatch) {
	writers := make([]*Writer, len(mismatches))
	var watches []launch.Watch
	for i, m := range mismatches {
		watches = append(watches, launch.Watch{
			Buffer: m.index, Offset: c.buffers[m.index].initial.OffsetOf(m.First.Index),
			Tell: func(at int, w interp.Write) {
				kernel := launch.Find(c.module, c.job.Launches[at].Kernel)
				pos := kernel.Place(w.Pos)
				writers[i] = &Writer{signature.Name(kernel.Kernel.Symbol), at + 1, pos.File, pos.Line, pos.Col, w.Block, w.Thread, kernel.Pos}
			},
		})
	}
	results, err := b.interpretWithin(ctx, c, examineFor, watches...)
	if err != nil {
		return
	}
	results.Free()
	for i, writer := range writers {
		mismatches[i].Writer, mismatches[i].Unwritten = writer, writer == nil
	}
	// What an early launch gets wrong spoils the later ones. A value that nothing writes comes last, having no launch to blame.
	launchOf := func(m Mismatch) int { return cmp.Or(m.Writer, &Writer{Launch: math.MaxInt}).Launch }
	slices.SortStableFunc(mismatches, func(x, y Mismatch) int { return cmp.Compare(launchOf(x), launchOf(y)) })
}
