package parallel

import (
	"cmp"
	"fmt"
	"math/bits"
)

// Kernel holds what only kernels have. Several functions may be versions of one kernel, for different block shapes:
// they have the same Symbol, and a launch takes the first in the module that accepts its shape.
//
// A version may regroup a launch, by turning its axes and then fusing its blocks. Block, XMultiple and the indices
// that the code reads describe what comes of that.
type Kernel struct {
	Symbol     string // the name that the host launches it by
	MaxThreads int    // from __launch_bounds__, or 0
	Block      [3]int // the only block shape that this version runs, or zeros
	XMultiple  int    // if not 0, this version needs blockDim.x to be a multiple of it
	// IntGrid says that this version needs the grid to have at most 2³¹ threads along x, so that an int can number them.
	IntGrid bool
	// ThreadAxis is the axis of the launch's blocks that trades places with x, and BlockAxis that of its grid.
	ThreadAxis, BlockAxis int
	// Pitches are what this version needs of a launch that it regroups.
	Pitches []Pitch
	// Ordered holds the axes of the launch's grid, of y and z, along which blocks may count on an order that turning it
	// loses. This version needs a grid whose rows or planes are too short to have one.
	Ordered AxisSet
	// Fuses, if not 0, lets m neighbours along x run as one block of at most so many threads along x. The first one's
	// index is a multiple of m, and the wide block has that over m. gridDim stays as it is. The blocks that are left over
	// go to the next version, and so does a grid with more than 2³¹ threads along x.
	Fuses int
	// Parts is the only shape of block that it fuses. If that is zeros, it fuses those whose width is not a multiple of
	// XMultiple.
	Parts  [3]int
	Method Method
	// FTZ has the kernel's arithmetic take subnormal numbers for zero, and give zero in their place.
	FTZ bool
}

// Pitch says that a signed integer among a launch's arguments is at least so large, and so parts the rows of an array.
type Pitch struct {
	Param  int
	Offset int64 // in a struct
	Bits   int
	Least  int64
	Per    Dims // what Least is multiplied by
	// ForOrder says that it parts blocks, and so matters only to a grid whose rows or planes have an order. Otherwise it
	// parts the lanes of a warp, and matters only if blocks are turned or fused.
	ForOrder bool
}

// Dims is a set of the dimensions of a launch, before it is turned: a bit for each of blockDim's, and then of gridDim's.
type Dims uint8

// GridDims holds all of gridDim.
const GridDims Dims = 7 << 3

// BlockDim returns the set of one dimension of the blocks.
func BlockDim(axis Kind) Dims { return 1 << axis.Axis() }

// GridDim returns the set of one dimension of the grid.
func GridDim(axis Kind) Dims { return BlockDim(axis) << 3 }

// The limits of CUDA's execution model.
const (
	WarpSize        = 32
	MaxBlockThreads = 1024
)

// Turn makes an axis of a shape or an index trade places with x.
func Turn(shape [3]int, axis int) [3]int {
	shape[0], shape[axis] = shape[axis], shape[0]
	return shape
}

// IsTurned reports whether this version takes another axis of the launch for x.
func (k *Kernel) IsTurned() bool { return k.ThreadAxis != 0 || k.BlockAxis != 0 }

// KeepsWarps reports whether each warp of the launch is still one when it has been regrouped.
func (k *Kernel) KeepsWarps() bool { return k.ThreadAxis == 0 && k.Parts[0]%WarpSize == 0 }

// OnlyShape returns the one shape of block that this version accepts, once that is turned, or zeros.
func (k *Kernel) OnlyShape() [3]int { return cmp.Or(k.Parts, k.Block) }

// Accepts reports whether this version can run a launch with blocks of the given shape.
func (k *Kernel) Accepts(block [3]int) bool {
	block = Turn(block, k.ThreadAxis)
	fewest, _ := k.Fusing(block[0])
	return cmp.Or(k.OnlyShape(), block) == block && (block[0]%max(k.XMultiple, 1) == 0 || fewest > 0)
}

// Fusing returns the fewest and the most blocks of some width that this version runs as one, or zeros if it does not
// fuse them. The other counts that it takes are the doublings between those.
func (k *Kernel) Fusing(width int) (fewest, most int) {
	for fewest = 1; fewest*width%max(k.XMultiple, 1) != 0; {
		fewest++
	}
	if fewest*width > k.Fuses || fewest == 1 && k.Parts == [3]int{} {
		return 0, 0
	}
	return fewest, fewest << (bits.Len(uint(k.Fuses/(fewest*width))) - 1)
}

// MayDecline reports whether this version may pass on a launch, for its arguments or its grid, though it accepts the shape.
func (k *Kernel) MayDecline() bool { return len(k.Pitches) > 0 || k.Ordered != 0 }

// LeavesBlocks reports whether this version may need the next to run some of its blocks.
func (k *Kernel) LeavesBlocks() bool {
	return k.Fuses > 0 && (k.Parts == [3]int{} || k.Parts[0]%max(k.XMultiple, 1) != 0)
}

// Shape describes the blocks that this version accepts.
func (k *Kernel) Shape() string {
	only, extent := Turn(k.OnlyShape(), k.ThreadAxis), [3]string{"width", "height", "depth"}[k.ThreadAxis]
	switch {
	case k.Parts != [3]int{}:
		return fmt.Sprintf("blocks of %d x %d x %d, side by side", only[0], only[1], only[2])
	case k.Block != [3]int{}:
		return fmt.Sprintf("blocks of %d x %d x %d", only[0], only[1], only[2])
	case k.Fuses > 0:
		return fmt.Sprintf("blocks whose %s is a multiple of %d, alone or side by side", extent, k.XMultiple)
	case k.XMultiple != 0:
		return fmt.Sprintf("blocks whose %s is a multiple of %d", extent, k.XMultiple)
	}
	return "blocks of any shape"
}
