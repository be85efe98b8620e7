// Hunt runs consecutive random kernels as machine code with default flags, as users run theirs. Batches take turns
// among the given clangs and the CPU levels of this machine. It exits with 1 if any kernel gave a wrong result or hung.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/sourcegraph/conc/stream"

	"gpu2cpu/driver"
	"gpu2cpu/validate/internal/difftest"
)

// batchSize is how many kernels share a program. Batches start at its multiples, so a seed always gets the same build.
const batchSize = 50

var (
	first       = flag.Uint64("seed", 0, "the first seed")
	count       = flag.Uint64("kernels", 1000, "how many kernels to run")
	clangs      = flag.String("clangs", "clang-19,clang-22", "the compilers to take turns")
	allVersions = flag.Bool("all-versions", false, "also compile the versions of a kernel that its launch will not take")
	jobs        = flag.Int("jobs", runtime.GOMAXPROCS(0), "how many batches to run at once")
	maxFindings = flag.Int("findings", 10, "start no more batches after this many failures")
	shrinkTime  = flag.Duration("shrink", 20*time.Second, "how long to shrink each failure")
	saveDir     = flag.String("save", filepath.Join(os.TempDir(), "gpu2cpu-findings"), "where failures are saved")
)

func main() {
	flag.Parse()
	debug.SetGCPercent(400) // nearly all of the heap is short-lived
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "hunt:", err)
		os.Exit(1)
	}
}

func run() error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithCancelCause(interrupted)
	defer cancel(nil)
	names := strings.Split(*clangs, ",")
	var toolchains []*driver.Toolchain
	for _, name := range names {
		if err := os.Setenv("GPU2CPU_CLANG", name); err != nil {
			return err
		}
		tools, err := driver.Open(os.Stderr)
		if err != nil {
			return err
		}
		defer tools.Close()
		toolchains = append(toolchains, tools)
	}

	batches, found, start := stream.New().WithMaxGoroutines(*jobs), 0, time.Now()
	for from, end := *first, *first+*count; from < end && ctx.Err() == nil; from += batchSize - from%batchSize {
		b := batch{from: from, to: min(from+batchSize-from%batchSize, end), round: from / batchSize / uint64(len(names))}
		clang := int(from/batchSize) % len(names)
		batches.Go(func() stream.Callback {
			findings, err := b.run(ctx, toolchains[clang])
			return func() { // in the order of the seeds
				if err != nil || ctx.Err() != nil {
					cancel(err)
					return
				}
				for _, f := range findings {
					report(f, names[clang])
				}
				found += len(findings)
				fmt.Printf("done below seed %d, with %d findings in %v; %.2f CPU seconds a kernel (last: %s, %s)\n", b.to, found,
					time.Since(start).Round(time.Second), cpuSeconds()/float64(b.to-*first), names[clang], b.configure(b.from, 0).Build())
				if found >= *maxFindings {
					cancel(fmt.Errorf("stopped at %d findings", found))
				}
			}
		})
	}
	if batches.Wait(); ctx.Err() == nil && found > 0 {
		return fmt.Errorf("%d of %d kernels failed", found, *count)
	}
	return context.Cause(ctx)
}

// batch is some seeds. Its round counts the batches that its clang has had before.
type batch struct {
	from, to, round uint64
}

func (b batch) configure(seed, _ uint64) difftest.Config { return difftest.AsUsersRun(seed, b.round) }

func (b batch) run(ctx context.Context, tools *driver.Toolchain) (findings []*difftest.Finding, err error) {
	campaign := difftest.Campaign{
		First: b.from, Count: b.to - b.from, Batch: batchSize, Configure: b.configure, MaxFindings: *maxFindings, ShrinkTime: *shrinkTime,
	}
	err = (&difftest.Tester{Tools: tools, OnlyUsedVersions: !*allVersions}).Hunt(ctx, campaign, func(f *difftest.Finding) { findings = append(findings, f) })
	return findings, err
}

func report(f *difftest.Finding, clang string) {
	path, err := f.Save(*saveDir)
	if err != nil {
		path = fmt.Sprint("not saved: ", err)
	}
	fmt.Printf("FAIL with %s: %s(%s)\n", clang, f, path)
}

// cpuSeconds counts this process and the children that have ended.
func cpuSeconds() (total float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for a bad argument
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return total
}
