package emit

import (
	"crypto/sha256"
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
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
	taken := map[string]bool{"__gpu2cpu": true, "gpu2cpu": true}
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
	if symbol := ModuleSymbol(e.in, e.Entries); symbol != "" {
		e.defineModuleSymbol(symbol)
		e.export("gpu2cpu_last_error", "__gpu2cpu_last_error", ll.Ptr)
		e.export("gpu2cpu_launch", "__gpu2cpu_launch_by_name", types.I32, ll.Ptr, ll.Ptr, ll.Ptr, ll.Ptr, types.I64, ll.Ptr)
		e.export("gpu2cpu_find_variable", "__gpu2cpu_find_variable", types.I32, ll.Ptr, ll.Ptr, ll.Ptr, ll.Ptr)
	}
	return nil
}

// ModuleSymbol returns the name of the C function that gives a module's gpu2cpu_module, or "" if entries is nil.
// Modules that link together have different entries, whatever their files are called, so the name comes from those.
func ModuleSymbol(m *parallel.Module, entries []Entry) string {
	if entries == nil {
		return ""
	}
	hash := sha256.New()
	for _, entry := range entries {
		fmt.Fprintln(hash, entry.Name)
	}
	for _, variable := range signature.Variables(m) {
		fmt.Fprintln(hash, variable.Symbol)
	}
	return fmt.Sprintf("gpu2cpu_module_%.8x", hash.Sum(nil))
}

// defineModuleSymbol makes a weak one, since any number of modules may have no kernels.
func (e *emitter) defineModuleSymbol(symbol string) {
	out := e.out.NewFunc(symbol, ll.Ptr)
	out.Linkage, out.FuncAttrs = enum.LinkageWeak, []ir.FuncAttribute{e.baselineAttributes}
	ll.NewBuilder(e.out, out).NewRet(e.descriptor)
}

// export defines a function that calls one of the runtime's, which a shared module hides. It is weak, so that modules
// link together.
func (e *emitter) export(name, callee string, result types.Type, parameters ...types.Type) {
	var params []*ir.Param
	var args []ll.Value
	for i, t := range parameters {
		params = append(params, ir.NewParam("", t))
		args = append(args, params[i])
	}
	out := e.out.NewFunc(name, result, params...)
	out.Linkage, out.FuncAttrs = enum.LinkageWeak, []ir.FuncAttribute{e.baselineAttributes}
	b := ll.NewBuilder(e.out, out)
	b.NewRet(b.CallNamed(result, callee, args...))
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
			size, align := signature.ArgumentSize(in, i)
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
	switch size, _ := signature.ArgumentSize(f, index); {
	case signature.IsStruct(f.Params[index]) || t.IsVector():
		return parallel.Ptr, true
	case t.Class == parallel.Integer:
		return parallel.Int(8 * int(size)), false
	}
	return t, false
}
