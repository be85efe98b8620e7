package cpuify

import (
	"slices"
	"testing"

	"gpu2cpu/cpuify/internal/pass"
)

// passOrder lists the pairs of passes whose order matters, and why.
var passOrder = []struct{ first, then, why string }{
	{"check-spaces", "simplify", "simplifying can make pointers meet that do not in the source"},
	{"rotate-while", "mark-polling", "all later passes expect a while to have one region"},
	{"split-fields", "mark-polling", "an address in a struct must be seen to be the same on every trip"},
	{"mark-polling", "pace-polling", "it paces the marked loops"},
	{"guarded-steps", "mark-in-step", "lanes whose addresses have no stride may exchange data"},
	{"shorten", "vectorise", "shorter values allow more lanes"},
	{"lower-grid-syncs", "remove-barriers", "the barriers that it adds may make others needless"},
	{"specialise", "remove-barriers", "a thread has a slot to itself only in a block of known shape"},
	{"hoist-privates", "raise-loops", "a for needs bounds that are uniform"},
	{"even-trips", "raise-loops", "it gives a loop the uniform count that a for needs"},
	{"raise-loops", "normalise", "only a for is given a zero start and a unit step"},
	{"suspend-waits", "predicate", "it adds barriers, perhaps under divergent control"},
	{"flatten", "predicate", "masks cannot keep in step the threads that it deals with"},
	{"predicate", "spill", "masks are among the values that cross barriers"},
	{"spill", "carried-to-memory", "a carried value can take over the slot of its spill"},
	{"carried-to-memory", "expand-private", "slots are private memory"},
	{"expand-copies", "expand-private", "only an array with accesses of one size is interleaved"},
	{"wrap", "distribute", "a loop must be alone in its thread loop to be interchanged"},
	{"distribute", "interchange", "likewise"},
	{"hoist", "narrow", "bounds must come from outside the thread loop"},
	{"hoist", "unit-strides", "so must strides"},
	{"mark-in-step", "split-atomics", "no lane counts on the accesses that later passes add"},
	{"mark-in-step", "transpose-shared", "lanes are seen to be apart only in the addresses of the source"},
	{"transpose-shared", "buffer-rows", "a row that has become a column needs no buffer"},
	{"mark-in-step", "buffer-rows", "likewise"},
	{"mark-in-step", "follow-rows", "it must not part lanes that count on running in step"},
	{"hoist", "follow-rows", "the length of a row must come from outside the thread loop"},
	{"follow-rows", "buffer-rows", "a row that vectors follow needs no buffer"},
	{"split-atomics", "partial-sums", "one atomic a block needs no copy of the array"},
	{"partial-sums", "sweep", "sweep hides the bounds that footprints need"},
	{"buffer-rows", "sweep", "likewise"},
	{"sweep", "unit-strides", "sweep needs a kernel that is one thread loop"},
	{"unit-strides", "prefetch", "only contiguous accesses are prefetched"},
	{"sweep", "prefetch", "a swept loop is one long stream, and needs no prefetch"},
	{"vectorise", "split-loops", "it takes the loops that are still scalar"},
	{"vectorise", "vectorise-loops", "likewise"},
	{"vectorise-loops", "pack-scratch", "any use of the vectoriser may allocate scratch"},
	{"vectorise", "tiles-to-rows", "the vectoriser makes the tiles"},
	{"tiles-to-rows", "rows-to-masks", "a mask covers one row"},
	{"rows-to-masks", "drop-masks", "it drops the masks of whole rows"},
	{"drop-masks", "stream-stores", "only a store with no mask can stream"},
	{"prefetch", "stream-stores", "a line that streams is not to be fetched"},
	{"split-loops", "pack-scratch", "any use of the vectoriser may allocate scratch"},
}

func TestPassOrder(t *testing.T) {
	place := func(name string) int {
		return slices.IndexFunc(allPasses(), func(p pass.Pass) bool { return p.Name == name })
	}
	for _, pair := range passOrder {
		if first, then := place(pair.first), place(pair.then); first < 0 || then < first {
			t.Errorf("%s must come before %s: %s", pair.first, pair.then, pair.why)
		}
	}
}
