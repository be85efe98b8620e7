package method

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

func isTileOp(op *parallel.Op) bool {
	return op.Code == parallel.OpReadTile || op.Code == parallel.OpWriteTile
}

// TilesToRows takes the outer dimensions off tile transfers. The loop over the rows is unrolled, since each row is a
// register of its own:
//
//	read_tile %p, %pad, %rows, %columns, %pitch lanes=[2 8]
//
// becomes, for r = 0 and 1, joined,
//
//	if r < %rows { read_tile %p + r * %pitch, %pad, %columns lanes=[8] } else { splat %pad }
func TilesToRows(u *pass.Unit) {
	for _, op := range u.Func.Body.Collect(isTileOp) {
		splitIntoRows(op)
	}
}

func splitIntoRows(op *parallel.Op) {
	if len(op.Lanes) == 1 {
		return
	}
	b, whole := parallel.Before(op), op.AccessType()
	length := whole.Lanes / op.Lanes[0]
	var rows []*parallel.Value
	for r := range op.Lanes[0] {
		var row *parallel.Op
		var outside func(*parallel.Builder) []*parallel.Value
		value, results := op.Padding(), []parallel.Type{whole.Vector(length)}
		if op.Code == parallel.OpWriteTile {
			value, results = rewrite.Subvector(b, op.Stored(), r*length, length), nil
		} else {
			outside = rewrite.Yielding(b.Splat(op.Padding(), length))
		}
		rows = append(rows, b.If(b.ICmp(parallel.SLT, rewrite.Int32(r), op.Bounds()[0]), func(b *parallel.Builder) []*parallel.Value {
			args := slices.Concat([]*parallel.Value{b.Offset(op.Addr(), op.Pitches()[0], int64(r)), value}, op.Bounds()[1:], op.Pitches()[1:])
			row = b.Op(op.Code, parallel.Attrs{Lanes: op.Lanes[1:]}, results, args...)
			return row.Results()
		}, outside).Results()...)
		splitIntoRows(row)
	}
	if op.Code == parallel.OpReadTile {
		op.Result().ReplaceWith(rewrite.Subvector(b, rewrite.Concatenate(b, rows), 0, whole.Lanes))
	}
	op.Erase()
}

// RowsToMasks turns the transfer of one row into a masked access:
//
//	read_tile %p, %pad, %n lanes=[8]    =>    %m = iota < %n; select %m, (load %p, %m), %pad
func RowsToMasks(u *pass.Unit) {
	for _, op := range u.Func.Body.Collect(isTileOp) {
		if len(op.Lanes) > 1 {
			u.Refuse(op, "this tile has several rows: run tiles-to-rows first")
		}
		b, t := parallel.Before(op), op.AccessType()
		inBounds := b.ICmp(parallel.SLT, b.Iota(parallel.I32.Vector(t.Lanes)), b.Splat(op.Bounds()[0], t.Lanes))
		if op.Code == parallel.OpWriteTile {
			b.Op(parallel.OpStore, parallel.Attrs{}, nil, op.Addr(), op.Stored(), inBounds)
			op.Erase()
			continue
		}
		row := b.Value(parallel.OpLoad, parallel.Attrs{}, t, op.Addr(), inBounds)
		if !op.Padding().Same(parallel.Const(t.Elem(), 0)) {
			row = b.Select(inBounds, row, b.Splat(op.Padding(), t.Lanes))
		}
		op.ReplaceWith(row)
	}
}

// DropMasks removes each mask that is certainly on in every lane.
func DropMasks(u *pass.Unit) {
	for op := range u.Func.Body.Walk() {
		if (op.Code == parallel.OpLoad || op.Code == parallel.OpStore) && op.Mask() != nil && isAllOn(op.Mask()) {
			op.RemoveArg(len(op.Args()) - 1)
		}
	}
}

func isAllOn(mask *parallel.Value) bool {
	if op := mask.DefinedBy(parallel.OpICmp); op != nil && op.Kind == parallel.SLT && op.Arg(0).DefinedBy(parallel.OpIota) != nil {
		bound, _ := op.Arg(1).Int()
		return bound >= int64(mask.Type.Lanes)
	}
	return mask.IsInt(-1)
}
