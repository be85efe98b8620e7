package ll

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/parallel"
)

// Builder appends instructions to the current block of one function. It has llir's methods, and its own where
// pointers are involved.
type Builder struct {
	*ir.Block
	module   *Module
	entry    *ir.Block
	location metadata.MDNode
	located  int // how many instructions of the current block have their location
	blocks   int
}

// NewBuilder starts the body of f.
func NewBuilder(m *Module, f *ir.Func) *Builder {
	b := &Builder{module: m, entry: f.NewBlock("entry")}
	b.Block = f.NewBlock("start")
	b.entry.NewBr(b.Block)
	return b
}

// Label returns a new block that is not yet placed.
func (b *Builder) Label(purpose string) *ir.Block {
	b.blocks++
	return ir.NewBlock(fmt.Sprint(purpose, ".", b.blocks))
}

// Enter places a block after the others and continues there.
func (b *Builder) Enter(block *ir.Block) {
	b.Locate(b.location)
	block.Parent = b.Parent
	b.Parent.Blocks = append(b.Parent.Blocks, block)
	b.Block, b.located = block, 0
}

// Jump ends the current block with a branch to another, and returns the one that it ended.
func (b *Builder) Jump(to *ir.Block) *ir.Block {
	b.NewBr(to)
	return b.Block
}

// AtEntry builds a value that is computed once, when the function starts.
func (b *Builder) AtEntry(build func() Value) Value {
	saved := *b
	b.Block, b.location = b.entry, nil
	v := build()
	*b = saved
	return v
}

// Locate gives the instructions that follow a source location.
func (b *Builder) Locate(location metadata.MDNode) {
	if b.location != nil {
		for _, inst := range b.Insts[b.located:] {
			Attach(inst, "dbg", b.location)
		}
		if b.Term != nil {
			Attach(b.Term, "dbg", b.location)
		}
	}
	b.location, b.located = location, len(b.Insts)
}

// Location returns what Locate was given last.
func (b *Builder) Location() metadata.MDNode { return b.location }

// Attach adds metadata to an instruction. Each of llir's has the field, but none has a method that sets it.
func Attach(inst any, name string, node metadata.MDNode) {
	list := reflect.ValueOf(inst).Elem().FieldByName("Metadata").Addr().Interface().(*ir.Metadata)
	*list = append(*list, &metadata.Attachment{Name: name, Node: node})
}

func add[Inst ir.Instruction](b *Builder, inst Inst) Inst {
	b.Insts = append(b.Insts, inst)
	return inst
}

// retyped is a value that llir is to see with another type.
type retyped struct {
	Value
	typ types.Type
}

func (r retyped) Type() types.Type { return r.typ }
func (r retyped) String() string   { return r.typ.String() + " " + r.Ident() }

// Alloca reserves memory in the function's frame.
func (b *Builder) Alloca(size, align int64) Value {
	slot := b.entry.NewAlloca(Bytes(size))
	slot.Align = ir.Align(align)
	return retyped{slot, Ptr}
}

// Load reads memory.
func (b *Builder) Load(t parallel.Type, address Value, align int64) *ir.InstLoad {
	return add(b, &ir.InstLoad{ElemType: Type(t), Src: address, Align: ir.Align(align)})
}

// Store writes memory.
func (b *Builder) Store(address, v Value, align int64) *ir.InstStore {
	return add(b, &ir.InstStore{Src: v, Dst: address, Align: ir.Align(align)})
}

// Offset adds index times scale bytes to a pointer. Either may be a vector.
func (b *Builder) Offset(base, index Value, scale int64) Value {
	element := Bytes(scale)
	if scale <= 0 {
		index = b.NewMul(index, Int(TypeOf(index), scale))
	}
	if scale <= 1 {
		element = types.I8
	}
	t := Shaped(Ptr, max(TypeOf(base).Lanes, TypeOf(index).Lanes))
	return add(b, &ir.InstGetElementPtr{ElemType: element, Src: base, Indices: []Value{index}, Typ: t})
}

// Field returns the address that lies a constant number of bytes after another.
func (b *Builder) Field(base Value, offset int64) Value {
	if offset == 0 {
		return base
	}
	return b.Offset(base, I64(offset), 1)
}

// ICmp compares integers or pointers.
func (b *Builder) ICmp(predicate enum.IPred, x, y Value) Value {
	return add(b, &ir.InstICmp{Pred: predicate, X: x, Y: y, Typ: Shaped(types.I1, TypeOf(x).Lanes)})
}

// Freeze turns LLVM's undef and poison into some fixed value.
func (b *Builder) Freeze(v Value) Value { return add(b, ir.NewInstFreeze(v)) }

// Phi starts a value whose incoming edges are added later.
func (b *Builder) Phi(t parallel.Type) *ir.InstPhi { return add(b, &ir.InstPhi{Typ: Type(t)}) }

// Incoming says what a phi is when control comes from a block.
func Incoming(phi *ir.InstPhi, v Value, from *ir.Block) {
	phi.Incs = append(phi.Incs, ir.NewIncoming(v, from))
}

// Call calls the function at an address.
func (b *Builder) Call(result types.Type, callee Value, args ...Value) *ir.InstCall {
	return b.NewCall(retyped{callee, types.NewPointer(types.NewFunc(result))}, args...)
}

// CallNamed calls an external function or an intrinsic.
func (b *Builder) CallNamed(result types.Type, name string, args ...Value) *ir.InstCall {
	return b.Call(result, b.module.Declare(name, result, args), args...)
}

// Intrinsic calls an intrinsic that is overloaded on, and returns, the type of its first operand.
func (b *Builder) Intrinsic(name string, args ...Value) Value {
	return b.CallNamed(args[0].Type(), Overload("llvm."+name, TypeOf(args[0])), args...)
}

// CompilerBarrier keeps LLVM from moving, merging or dropping accesses across this point.
func (b *Builder) CompilerBarrier() {
	b.Call(types.Void, &ir.InlineAsm{Constraint: "~{memory}", SideEffect: true})
}

// Disguise returns an address that LLVM cannot trace back to an object. It takes no instruction.
func (b *Builder) Disguise(address Value) Value { return b.throughRegister(address, Ptr, "=r,0") }

// DisguiseVector does the same for a vector that fills one of AVX-512's registers.
func (b *Builder) DisguiseVector(v Value) Value { return b.throughRegister(v, v.Type(), "=v,0") }

func (b *Builder) throughRegister(v Value, t types.Type, constraint string) Value {
	call := b.Call(t, &ir.InlineAsm{Constraint: constraint}, v)
	call.FuncAttrs = []ir.FuncAttribute{enum.FuncAttrNoUnwind, enum.FuncAttrReadNone, enum.FuncAttrWillReturn}
	return call
}

// atomicRMW is an atomicrmw whose operation may be newer than llir.
type atomicRMW struct {
	*ir.InstAtomicRMW
	operation string
}

func (a *atomicRMW) LLString() string {
	return strings.Replace(a.InstAtomicRMW.LLString(), "atomicrmw xchg", "atomicrmw "+a.operation, 1)
}

// AtomicRMW combines v into memory by the operation of that name, and returns the old contents.
func (b *Builder) AtomicRMW(operation string, address, v Value, order enum.AtomicOrdering) Value {
	inst := &ir.InstAtomicRMW{Op: enum.AtomicOpXChg, Dst: address, X: v, Ordering: order, Typ: v.Type()}
	return add(b, &atomicRMW{inst, operation})
}

// Reinterpret returns the bits of v as another type of the same size.
func (b *Builder) Reinterpret(v Value, to parallel.Type) Value {
	switch from := TypeOf(v); {
	case from == to:
		return v
	case from.Class == parallel.Pointer:
		return b.NewPtrToInt(v, Type(to))
	case to.Class == parallel.Pointer:
		return b.NewIntToPtr(v, Type(to))
	}
	return b.NewBitCast(v, Type(to))
}

// Unsigned truncates or zero-extends each lane of an integer to the given width.
func (b *Builder) Unsigned(v Value, bits int) Value {
	from := TypeOf(v)
	switch to := Type(parallel.Int(bits).Vector(from.Lanes)); {
	case bits < from.Bits:
		return b.NewTrunc(v, to)
	case bits > from.Bits:
		return b.NewZExt(v, to)
	}
	return v
}
