package prepare

import (
	"cmp"
	"fmt"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
)

// A variable that stayed in memory would hide its values from every analysis, and so change where warps gather, which
// loops wait and which products are fused. So one whose address is never taken may become a value as ever. The
// debugger sees a shadow of it, to which each write is copied:
//
//	store i32 %v, ptr %x    =>    store i32 %v, ptr %x
//	                              call void @llvm.memcpy(ptr %shadow, ptr %x, i64 4)

// stackVariable is an alloca, or a struct that is passed by value.
type stackVariable struct {
	name        string
	size, align int64
	isParam     bool
	addressed   bool // it has a use other than a plain access at a constant offset
	writes      []write
}

type write struct {
	*llvm.Instr
	to     *llvm.Value
	offset int64
	size   string
}

// shadow gives shadows to the declared variables that can have one. It returns the alloca that shows each variable, if any.
func (k marker) shadow(declarations []llvm.Declaration) map[string]string {
	variables, homes := k.stackVariables(), map[string]string{}
	for _, d := range declarations {
		switch v := variables[d.Address]; {
		case v == nil || homes[v.name] != "" || v.addressed && v.isParam:
		case v.addressed:
			homes[v.name] = local(v.name)
		default:
			home := fmt.Sprintf("%%shadow.%d", d.Span.Start)
			homes[v.name] = home
			k.atEntry(fmt.Sprintf("%s = alloca [%d x i8], align %d", home, v.size, v.align))
			if v.isParam {
				k.atEntry(copyBytes(home, local(v.name), fmt.Sprint(v.size)))
			}
			for _, w := range v.writes {
				part := temporary("shadow.part", w.Instr)
				k.InsertAfter(w.Instr, "%s = getelementptr i8, ptr %s, i64 %d", part, home, w.offset)
				k.InsertAfter(w.Instr, "%s%s", copyBytes(part, local(w.to.Name), w.size), w.DebugSuffix())
			}
		}
	}
	return homes
}

func copyBytes(to, from, size string) string {
	return fmt.Sprintf("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %s, i1 false)", to, from, size)
}

// stackVariables finds out how the function uses each.
func (k marker) stackVariables() map[string]*stackVariable {
	type place struct {
		*stackVariable
		offset int64
	}
	variables, places := map[string]*stackVariable{}, map[string]place{}
	add := func(name string, t *llvm.Type, align int64, isParam bool) {
		variables[name] = &stackVariable{name: name, size: t.Size, align: cmp.Or(align, t.Align), isParam: isParam, addressed: isLarge(t)}
		places[name] = place{variables[name], 0}
	}
	for _, param := range k.f.Params {
		if param.ByVal != nil {
			add(param.Name, param.ByVal, param.Align, true)
		}
	}
	for in := range k.f.Instrs() {
		if in.Op == "alloca" && len(in.Args) == 0 {
			add(in.Name, in.Elem, in.Align, false)
		}
		for slot, arg := range in.Args {
			at, ok := places[arg.Name]
			isCopy := strings.HasPrefix(in.CalleeName(), "llvm.mem")
			switch {
			case !ok || arg.Kind != llvm.Local:
			case in.Has("volatile") || in.Has("atomic"):
				at.addressed = true
			case in.Op == "getelementptr":
				steps, offset := in.AddressSteps()
				places[in.Name] = place{at.stackVariable, at.offset + offset}
				at.addressed = at.addressed || len(steps) > 0
			case in.Op == "store" && slot == 1:
				at.writes = append(at.writes, write{in, arg, at.offset, fmt.Sprint(in.Args[0].Type.Size)})
			case isCopy && slot == 0:
				at.writes = append(at.writes, write{in, arg, at.offset, k.module.Text(in.Args[2].Span)})
			case in.Op != "load" && !isCopy && arg.ByVal == nil:
				at.addressed = true
			}
		}
	}
	return variables
}
