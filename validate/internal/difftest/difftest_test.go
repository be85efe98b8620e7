package difftest

import (
	"flag"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"gpu2cpu/driver"
	"gpu2cpu/parallel"
)

var (
	firstSeed   = flag.Uint64("seed", 0, "the first seed")
	kernels     = flag.Uint64("kernels", 200, "how many kernels to interpret after each pass")
	native      = flag.Uint64("native", 40, "how many kernels to run as machine code")
	maxFindings = flag.Int("findings", 2, "stop after this many failures")
	shrinkTime  = flag.Duration("shrink", 20*time.Second, "how long to shrink each failure")
	saveDir     = flag.String("save", filepath.Join(os.TempDir(), "gpu2cpu-findings"), "where failures are saved")
	savedDir    = flag.String("replay", "testdata", "where the failures to replay are")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // the heap is small, and nearly all of it is short-lived
	m.Run()
}

func newTester(t *testing.T) *Tester {
	t.Helper()
	tools, err := driver.Open(os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tools.Close)
	return &Tester{Tools: tools, Fallbacks: map[string]int{}}
}

func hunt(t *testing.T, c Campaign) {
	tester := newTester(t)
	c.First, c.MaxFindings, c.ShrinkTime = *firstSeed, *maxFindings, *shrinkTime
	err := tester.Hunt(t.Context(), c, func(f *Finding) {
		path, err := f.Save(*saveDir)
		if err != nil {
			t.Error(err)
		}
		t.Errorf("%s\nTo make it a test, copy %s and its .json to testdata.", f, path)
	})
	if err != nil {
		t.Fatal(err)
	}
	declined := 0
	for _, count := range tester.Fallbacks {
		declined += count
	}
	t.Logf("distribute declined %d of %d kernels: %v", declined, c.Count, tester.Fallbacks)
	if declined > 3+int(c.Count)/10 {
		t.Error("that leaves too much of it untested")
	}
}

func share(count uint64) uint64 {
	if testing.Short() {
		return count / 3
	}
	return count
}

func TestRandomKernelsAfterEachPass(t *testing.T) {
	hunt(t, Campaign{Count: share(*kernels), Configure: Interpreted, Batch: 100})
}

func TestRandomKernelsAsMachineCode(t *testing.T) {
	const configurations = 5 // at least
	count := share(*native)
	hunt(t, Campaign{Count: count, Configure: AnyNative, Batch: min(20, int(count/configurations)+1)})
}

func TestSavedFailures(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(*savedDir, "*.cu"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no saved failure in %s: %v", *savedDir, err)
	}
	var trials []Trial
	for _, path := range paths {
		trial, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		trials = append(trials, trial)
	}
	failures, err := newTester(t).Run(t.Context(), trials)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range failures {
		if f != nil {
			t.Errorf("%s (%s): wrong after %s: %s", trials[i].Name, trials[i].Config, f.Stage, f.Cause)
		}
	}
}

// dropBarriers acts as a pass that wrongly finds every plain barrier needless.
func dropBarriers(f *parallel.Func) {
	for op := range f.Body.Walk() {
		if op.Code == parallel.OpBarrier && op.Kind == "" {
			op.Erase()
		}
	}
}

// dropMasks acts as a vectoriser that forgets the masks of stores.
func dropMasks(f *parallel.Func) {
	for op := range f.Body.Walk() {
		if op.Code == parallel.OpStore && op.Mask() != nil {
			op.RemoveArg(len(op.Args()) - 1)
		}
	}
}

func TestBrokenPassIsCaught(t *testing.T) {
	for _, c := range []struct {
		pass     string
		sabotage func(*parallel.Func)
		shrink   time.Duration
	}{{"remove-barriers", dropBarriers, time.Minute}, {"vectorise", dropMasks, 0}} {
		t.Run(c.pass, func(t *testing.T) {
			if testing.Short() {
				c.shrink = 0
			}
			tester := newTester(t)
			tester.Sabotage = func(pass string, f *parallel.Func) {
				if pass == c.pass {
					c.sabotage(f)
				}
			}
			var found *Finding
			campaign := Campaign{Count: *kernels, Configure: Interpreted, Batch: 10, MaxFindings: 1, ShrinkTime: c.shrink}
			if err := tester.Hunt(t.Context(), campaign, func(f *Finding) { found = f }); err != nil || found == nil {
				t.Fatalf("nothing was found: %v", err)
			}
			if found.Stage != c.pass {
				t.Errorf("an innocent stage is blamed: %s", found)
			}
			if c.shrink > 0 && strings.Count(found.Source, "\n") > 16 {
				t.Errorf("the kernel is still long: %s", found)
			}
			checkReplay(t, tester, found)
		})
	}
}

// checkReplay checks that a saved finding fails under the broken pass, and only then.
func checkReplay(t *testing.T, broken *Tester, found *Finding) {
	path, err := found.Save(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	trial, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, tester := range []*Tester{broken, {Tools: broken.Tools}} {
		if failures, err := tester.Run(t.Context(), []Trial{trial}); err != nil || (failures[0] != nil) != (tester == broken) {
			t.Errorf("with a broken pass: %v; the replay gave %v, %v", tester == broken, failures[0], err)
		}
	}
}
