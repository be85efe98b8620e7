// Package random makes small CUDA kernels that are free of races and undefined behaviour, together with the results
// that they must give.
//
// The generator only aims at valid kernels. The evaluator, which computes the results from the syntax tree and so
// shares nothing with the compiler, also judges validity, and the generator repairs what it objects to. The same
// judge lets Shrink try any edit.
//
// A kernel is a mix of random statements, or a few motifs alone. To set off a new optimisation, add a motif.
package random

import "fmt"

// scalar is a C type. A value of any of them is held in a uint64: an integer extended as its sign says, a float as
// the bits of a float64, and a pointer as an array's number and a byte offset.
type scalar uint8

const (
	boolean scalar = iota
	i8
	u8
	i16
	u16
	i32
	u32
	i64
	u64
	f32
	f64
	pointer
)

func (s scalar) String() string {
	return [...]string{"bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "pointer"}[s]
}

func (s scalar) size() int      { return [...]int{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8}[s] }
func (s scalar) isFloat() bool  { return s == f32 || s == f64 }
func (s scalar) isSigned() bool { return s == i8 || s == i16 || s == i32 || s == i64 }

func (s scalar) unsigned() scalar {
	if s.isSigned() {
		return s + 1
	}
	return s
}

// promoted returns the type that arithmetic on s is done in.
func (s scalar) promoted() scalar { return max(s, i32) }

// Kernel is a random kernel and its launch.
type Kernel struct {
	Seed         uint64
	grid, block  [3]int
	arrays       []*array
	variables    []*variable
	body         []*stmt
	boxedScalars bool // whether the scalar parameters come in one struct

	// The evaluator sets the rest.
	results    [][]byte // the final contents of each array
	exactSums  bool     // whether every sum of floats is of small whole numbers
	exactMath  bool     // whether there is no division, root or subnormal number, which fast math may change
	spins      int      // how many times threads take a lock or wait for a flag
	blocksMeet bool     // whether a block waits for another
}

func volume(shape [3]int) int { return shape[0] * shape[1] * shape[2] }

type space uint8

const (
	inputSpace space = iota // global memory that is only read
	globalSpace
	constantSpace
	sharedSpace
	dynamicSpace
	privateSpace
)

type array struct {
	id     int
	name   string
	space  space
	elem   scalar
	count  int
	repeat int    // how many consecutive elements of a global array start equal
	punned bool   // whether it is also accessed as other types
	alias  *array // for a parameter that points to the same memory as an earlier one
	offset int    // how many elements into that it points
	route  Route
	zero   bool // whether a global array starts as zeros
	inStep bool // whether its accesses count on a warp's running in step, with no volatile

	restrict, volatile bool
}

func (a *array) size() int        { return a.count * a.elem.size() }
func (a *array) isReadOnly() bool { return a.space == inputSpace || a.space == constantSpace }

func (a *array) isParameter() bool { return a.space <= globalSpace }

// variable is a local, which starts as zero, or a parameter.
type variable struct {
	id       int
	name     string
	typ      scalar
	target   scalar // what a pointer points to
	argument *uint64
}

type operator uint8

const (
	opConstant operator = iota
	opVariable
	opBuiltin // threadIdx.x and its kin, numbered by bits
	opCast
	opArithmetic // named by its C operator, or min or max
	opCompare
	opLogical
	opSelect
	opCall    // of one of the functions
	opArray   // the address of an array
	opAdvance // a pointer plus a number of elements, each of `bits` bytes
	opElement // pointer[index]
	// A collective is only ever the whole of a condition or of an assigned value.
	opVote // __syncthreads_count and its kin
	opWarp // named as in CUDA; the first operand is the mask
)

const (
	threadIdx = 3 * iota
	blockIdx
	blockDim
	gridDim
)

type expr struct {
	op       operator
	typ      scalar
	name     string
	args     []*expr
	bits     uint64 // also the number of elements that an index may reach, and the width of a shuffle
	variable *variable
	array    *array
	// guarded is set by the evaluator when the plain C operator would be undefined or inexact. The expression is then
	// printed in a form that is always defined, and equal to the plain one wherever that is.
	guarded bool
}

type stmtKind uint8

const (
	assignStmt stmtKind = iota // variable = value
	storeStmt                  // target = value
	atomicStmt                 // [variable =] name(&target, value)
	ticketStmt                 // atomicAdd(&value, atomicAdd(&target, 1))
	copyStmt                   // memcpy(&target, &value, count elements), between different arrays
	clearStmt                  // memset(&target, 0, count elements)
	callStmt                   // variable = drain(&target, count)
	ifStmt                     // if (value) arms[0] else arms[1]
	loopStmt                   // for (; value; arms[1]) arms[0]
	doStmt                     // do arms[0] while (value)
	switchStmt                 // switch (value), with arms[i] as case i and the last as the default
	breakStmt
	continueStmt
	returnStmt
	barrierStmt
	gridSyncStmt
	fenceStmt
	syncWarpStmt // __syncwarp(value)
	lockedStmt   // target += value, holding the lock at sync; count is 1 if that hands out tickets
	sendStmt     // target = value, and then raise the flag at sync
	receiveStmt  // wait for the flag at sync, and then variable = target
	inTurnStmt   // arms[0], which the evaluator runs for threads in rising order of value
	meetStmt     // two paths, chosen by value, that meet halfway; count says how to print them
)

type stmt struct {
	kind          stmtKind
	name          string
	variable      *variable
	target, value *expr
	sync          *expr  // an element
	voters        level  // the threads that agree on when a receive has ended
	text          string // how to spell it, if not in the usual way
	count         int
	arms          [][]*stmt
	fenced        bool // whether a repair has put a barrier before it already
}

func (s *stmt) isLoop() bool { return s.kind == loopStmt || s.kind == doStmt }

// walkOperands visits the expressions of s itself, and all their parts.
func (s *stmt) walkOperands(visit func(*expr)) {
	s.target.walk(visit)
	s.value.walk(visit)
	s.sync.walk(visit)
}

// has reports whether any statement is of a kind.
func (k *Kernel) has(kind stmtKind) (found bool) {
	walk(k.body, func(s *stmt) { found = found || s.kind == kind })
	return found
}

// walk visits each statement before those nested in it.
func walk(body []*stmt, visit func(*stmt)) {
	for _, s := range body {
		visit(s)
		for _, arm := range s.arms {
			walk(arm, visit)
		}
	}
}

func (e *expr) walk(visit func(*expr)) {
	if e != nil {
		visit(e)
		for _, arg := range e.args {
			arg.walk(visit)
		}
	}
}

func (k *Kernel) addVariable(prefix string, typ scalar) *variable {
	v := &variable{id: len(k.variables), name: fmt.Sprint(prefix, len(k.variables)), typ: typ}
	k.variables = append(k.variables, v)
	return v
}

func (k *Kernel) addParameter(argument int) *variable {
	v := k.addVariable("n", i32)
	v.argument = new(uint64(argument))
	return v
}

func (k *Kernel) addArray(prefix string, where space, elem scalar, count int) *array {
	a := &array{id: len(k.arrays), name: fmt.Sprint(prefix, len(k.arrays)), space: where, elem: elem, count: count, repeat: 1}
	k.arrays = append(k.arrays, a)
	return a
}
