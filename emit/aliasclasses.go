package emit

import (
	"github.com/llir/llvm/ir/metadata"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/parallel"
)

// aliasClass is a node in a tree of memory, written as type-based alias metadata. Two accesses may alias only if
// the class of one contains that of the other, and an access with no class may alias any.
type aliasClass struct{ node, tag *metadata.Tuple }

var placeNames = map[places]string{inGlobal: "global", inShared: "shared", inScratch: "scratch", inArguments: "arguments"}

// classify tells LLVM which memory an access through address touches, if that is known.
func (f *function) classify(access any, address *parallel.Value) {
	r := f.rootOf(address)
	name, known := placeNames[r.places]
	if !known {
		return
	}
	parent := f.e.aliasClass("memory", nil)
	if r.isWorkers() {
		parent = f.e.workerClass()
	}
	class := f.e.aliasClass(name, parent)
	if r.variable != "" {
		class = f.e.aliasClass("shared "+r.variable, class)
	}
	ll.Attach(access, "tbaa", class.tag)
}

// workerClass covers shared memory and the scratchpad, which lie side by side.
func (e *emitter) workerClass() *aliasClass {
	return e.aliasClass("worker", e.aliasClass("memory", nil))
}

func (e *emitter) aliasClass(name string, parent *aliasClass) *aliasClass {
	if e.aliasClasses[name] == nil {
		class, label := &aliasClass{}, &metadata.String{Value: name}
		if parent == nil {
			class.node = e.out.Tuple(label)
		} else {
			class.node = e.out.Tuple(label, parent.node, ll.I64(0))
			class.tag = e.out.Tuple(class.node, class.node, ll.I64(0))
		}
		e.aliasClasses[name] = class
	}
	return e.aliasClasses[name]
}
