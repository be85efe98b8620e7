package main

import (
	"fmt"
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// progress shows how far a batch is: as a bar on a terminal, and as a line for each item elsewhere.
type progress struct {
	done, total int
	quiet       bool
	screen      *mpb.Progress // nil without a terminal
	bar         *mpb.Bar
}

func startProgress(total int, quiet bool) *progress {
	p := &progress{total: total, quiet: quiet}
	if !quiet && total > 1 && isTerminal(os.Stdout) && isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
		p.screen = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(48))
		p.bar = p.screen.AddBar(int64(total)+1, // finish ends it, once the last messages are out
			mpb.PrependDecorators(decor.Any(func(s decor.Statistics) string { return fmt.Sprintf("%d/%d", s.Current, total) })),
			mpb.AppendDecorators(decor.AverageETA(decor.ET_STYLE_GO)))
	}
	return p
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// step counts one item. Its messages always go to standard error.
func (p *progress) step(line, messages string) {
	p.done++
	if p.screen != nil {
		_, _ = io.WriteString(p.screen, messages)
		p.bar.Increment()
		return
	}
	fmt.Fprint(os.Stderr, messages)
	if !p.quiet {
		fmt.Printf("[%d/%d] %s\n", p.done, p.total, line)
	}
}

func (p *progress) finish() {
	if p.screen != nil {
		p.bar.Abort(true)
		p.screen.Wait()
	}
}
