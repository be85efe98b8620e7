package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/validate/internal/casefile"
)

// selectSuites returns the suites that this run takes, and notes in the others why it does not.
func (o *Options) selectSuites(ctx context.Context, found []*suite, paths []string) ([]*suite, error) {
	filtered := false
	for _, s := range found {
		s.cases = slices.DeleteFunc(slices.Clone(s.all), func(c *casefile.Case) bool {
			name := s.path + ":" + c.Name // people paste those of sweeps, brackets and all
			return o.Filter != nil && !o.Filter.MatchString(name) && !strings.Contains(name, o.Filter.String())
		})
		if len(s.cases) == 0 && s.err == nil { // one with a mistake may hold a case that matches
			s.notRun, filtered = "no case matches --filter", true
		}
	}
	// Every shard asks about every source, so that all agree on the positions, and on whether there is anything to run.
	iter.Iterator[*suite]{MaxGoroutines: max(o.Jobs, 1)}.ForEach(found, func(s **suite) { o.lookForMain(ctx, *s) })
	if at := slices.IndexFunc(found, func(s *suite) bool { return s.named && s.notRun == noMain }); at >= 0 {
		return nil, fmt.Errorf("%s has no main, and no case file beside it", found[at].path)
	}
	runs := func(s *suite) bool { return s.notRun == "" }
	switch {
	case slices.ContainsFunc(found, runs):
	case filtered:
		return nil, fmt.Errorf("no case matches the filter %s", o.Filter)
	default:
		return nil, fmt.Errorf("there is no case file or program in %s", strings.Join(paths, ", "))
	}
	if o.Update && !slices.ContainsFunc(found, func(s *suite) bool { return runs(s) && s.mayRecord() }) {
		return nil, fmt.Errorf("there is nothing to record: give an output buffer expect = %q", "FILE.npy")
	}
	var running []*suite
	position := 0
	for _, s := range found {
		if !runs(s) {
			continue
		}
		if o.InShard == nil || o.InShard(position) {
			running = append(running, s)
		} else {
			s.notRun = "it is in another shard"
		}
		position++
	}
	return running, ctx.Err()
}

const noMain = "it has no main, and no case file"

// lookForMain asks the compiler whether a source is a program. One about which it cannot tell is taken, to fail.
func (o *Options) lookForMain(ctx context.Context, s *suite) {
	if isTOML(s.path) || s.notRun != "" {
		return
	}
	b := newBuilder(&suiteRun{suite: s, Options: o}, nil)
	for _, machine := range o.Machines {
		if defined, err := b.build(variant{machine: machine}).DefinesMain(ctx, s.path); defined || err != nil {
			if err != nil {
				s.err = errors.Join(err, fmt.Errorf("%s does not compile, and may be a program; --exclude leaves it out", s.path))
			}
			return
		}
	}
	s.notRun = noMain
}

func (s *suite) mayRecord() bool {
	return s.err != nil || slices.ContainsFunc(s.cases, func(c *casefile.Case) bool {
		return slices.ContainsFunc(c.Buffers, func(b *casefile.Buffer) bool { return b.Expect.Path != "" })
	})
}

// notRun lists the files that the run leaves out, in the order of their paths.
func (f *finder) notRun() []NotRun {
	accounted, files := map[string]bool{}, []NotRun{}
	for _, s := range f.suites {
		if s.notRun == "" && s.File != nil {
			accounted[outfile.Resolve(s.Source)] = true
		}
	}
	add := func(file NotRun) {
		if id := outfile.Resolve(file.File); !accounted[id] {
			accounted[id], files = true, append(files, file)
		}
	}
	for _, s := range f.suites {
		if s.notRun != "" {
			add(NotRun{s.path, s.notRun})
		}
		if s.notRun != "" && s.File != nil {
			add(NotRun{s.Source, s.notRun})
		}
	}
	for _, other := range f.others {
		add(other)
	}
	slices.SortFunc(files, func(a, b NotRun) int { return strings.Compare(a.File, b.File) })
	return files
}
