package emit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Entry asks for a C function that launches a kernel and waits for it:
//
//	int NAME_launch(const unsigned grid[3], const unsigned block[3], size_t shared_bytes, parameters...);
type Entry struct {
	Kernel string // the kernel's symbol
	Name   string // the C name, without _launch
}

const entrySuffix = "_launch"

func (e *emitter) defineEntries() error {
	taken := map[string]bool{"__gpu2cpu": true}
	for _, entry := range e.Entries {
		k := e.kernelOf[entry.Kernel]
		switch {
		case k == nil:
			return diag.Errorf(parallel.Pos{}, "there is no kernel %s for the entry %s", entry.Kernel, entry.Name+entrySuffix)
		case !isCIdentifier(entry.Name):
			return diag.Errorf(k.versions[0].Pos, "the entry name %q is not a C identifier", entry.Name)
		case taken[entry.Name]:
			return diag.Errorf(k.versions[0].Pos, "the entry name %s is taken", entry.Name+entrySuffix)
		}
		taken[entry.Name] = true
		e.defineEntry(entry.Name+entrySuffix, k)
	}
	if len(e.Entries) > 0 {
		e.defineLastError()
	}
	return nil
}

// defineLastError exports gpu2cpu_last_error, since a shared module hides the runtime's. It is weak, so that modules
// link together.
func (e *emitter) defineLastError() {
	out := e.out.NewFunc("gpu2cpu_last_error", ll.Ptr)
	out.Linkage, out.FuncAttrs = enum.LinkageWeak, []ir.FuncAttribute{e.baselineAttributes}
	b := ll.NewBuilder(e.out, out)
	b.NewRet(b.CallNamed(ll.Ptr, "__gpu2cpu_last_error"))
}

func (e *emitter) defineEntry(name string, k *kernel) {
	in := k.versions[0]
	params := []*ir.Param{ir.NewParam("grid", ll.Ptr), ir.NewParam("block", ll.Ptr), ir.NewParam("shared_bytes", types.I64)}
	launchParams := len(params)
	for i := range in.Params {
		t, _ := entryType(in, i)
		params = append(params, ir.NewParam("", ll.Type(t)))
	}
	out := e.out.NewFunc(name, types.I32, params...)
	out.FuncAttrs = []ir.FuncAttribute{e.baselineAttributes}

	b := ll.NewBuilder(e.out, out)
	addresses := b.Alloca(8*int64(len(in.Params)), 8)
	for i, param := range params[launchParams:] {
		var address ll.Value = param
		if _, byAddress := entryType(in, i); !byAddress {
			size, align := parameterLayout(in, i)
			address = b.Alloca(size, align)
			b.Store(address, param, align)
		}
		b.Store(b.Field(addresses, 8*int64(i)), address, 8)
	}
	b.NewRet(b.CallNamed(types.I32, "__gpu2cpu_launch", e.descriptor, k.descriptor, params[0], params[1], params[2], addresses))
}

// entryType returns how C passes a kernel's parameter. Structs and vectors go by address, since each target and each
// foreign function interface passes them in its own way.
func entryType(f *parallel.Func, index int) (t parallel.Type, byAddress bool) {
	t = f.Body.Args()[index].Type
	switch size, _ := parameterLayout(f, index); {
	case isStruct(f.Params[index]) || t.IsVector():
		return parallel.Ptr, true
	case t.Class == parallel.Integer:
		return parallel.Int(8 * int(size)), false
	}
	return t, false
}
