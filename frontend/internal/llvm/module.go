// Package llvm reads the LLVM text that clang 19 and later print for device code.
//
// It keeps what the importer needs and skips attributes and metadata that it does not know. It checks syntax only:
// names are not resolved, and an instruction that it does not know is kept by its opcode alone.
package llvm

import (
	"iter"
	"math/big"
	"slices"
)

// Module is one file of LLVM text.
type Module struct {
	Source  string // the path of the file that it was compiled from
	Globals []*Global
	Funcs   []*Func

	metadata map[string]string // the text of each node, read on demand
}

// Global is a variable.
type Global struct {
	Name      string
	Type      *Type
	Init      *Value // nil for a declaration
	AddrSpace int
	Align     int64 // 0 if not given
	Constant  bool
	// ExternallyInitialized is set on the variables that the host can write.
	ExternallyInitialized bool
}

// Func is a function. A declaration has no blocks.
type Func struct {
	Name       string
	Result     *Type
	Params     []*Value
	Variadic   bool
	Blocks     []*Block
	Kernel     bool
	MaxThreads int    // from a kernel's launch bounds, or 0
	FTZ        bool   // its arithmetic flushes subnormal floats to zero
	Debug      string // the metadata node of its source location
	Line       int    // of its signature in the text
}

// Instrs visits the instructions in the order written.
func (f *Func) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, block := range f.Blocks {
			for _, in := range block.Instrs {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Block is a basic block. It holds at least one instruction.
type Block struct {
	Name   string
	Instrs []*Instr
}

// Terminator returns the last instruction.
func (b *Block) Terminator() *Instr { return b.Instrs[len(b.Instrs)-1] }

// Instr is an instruction or a constant expression.
type Instr struct {
	Name string // of its result, or empty
	Op   string
	Type *Type // of its result
	// Args are the operands in the order written. A switch has its selector and then its cases.
	Args []*Value
	// Labels are the targets of a terminator, a switch's default first, or the predecessors of a phi.
	Labels []string
	// Words are the keywords around the operands: flags, predicates, atomic operations and orderings.
	Words   []string
	Callee  *Value
	Elem    *Type   // what an alloca holds or a getelementptr steps over
	Indices []int64 // of extractvalue and insertvalue
	Align   int64
	Ranged  bool   // it has !range metadata, as the load of a bool does
	Scope   string // the syncscope of an atomic or fence
	Debug   string // the metadata node of its source location
	Line    int    // where it ends in the text
}

// Has reports whether the instruction carries a keyword.
func (in *Instr) Has(word string) bool { return slices.Contains(in.Words, word) }

// ValueKind says which fields of a Value are set.
type ValueKind uint8

// The kinds of value.
const (
	Local     ValueKind = iota + 1 // Name
	Symbol                         // Name
	Number                         // Bits, for an integer or a float
	Zero                           // null or zeroinitializer
	Undef                          // undef or poison
	Aggregate                      // Elems
	Splat                          // one of Elems, in every lane
	Bytes                          // Name holds the bytes
	Expr                           // Expr
	Asm                            // Name holds the template, with Constraints and Volatile
	Opaque                         // metadata, or a constant that has no meaning on a device
)

// Value is an operand, a parameter or a constant.
type Value struct {
	Kind        ValueKind
	Type        *Type
	Name        string
	Bits        *big.Int // never negative
	Elems       []*Value
	Expr        *Instr
	Constraints string
	Volatile    bool

	// The attributes of a parameter or of a call's argument.
	ByVal    *Type
	Align    int64
	ReadOnly bool
}
