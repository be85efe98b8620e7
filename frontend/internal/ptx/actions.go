package ptx

import (
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/ops"
	"gpu2cpu/parallel"
)

// actions are the instructions that touch memory or involve other threads.
var actions = map[string]func(*statement){
	"ld": (*statement).loadVector, "ldu": (*statement).loadVector, "st": (*statement).storeVector,
	"prefetch": func(s *statement) {
		s.ignore("global", "L1", "L2")
		s.Op(parallel.OpPrefetch, parallel.Attrs{}, nil, s.Address(s.memory(s.field(0))))
	},
	"membar": (*statement).memoryBarrier, "fence": (*statement).memoryBarrier,
	"bar": (*statement).barrier, "barrier": (*statement).barrier,
	"shfl": (*statement).shuffle, "vote": (*statement).vote,
	"activemask": func(s *statement) {
		s.ignore("b32")
		s.write(s.field(0), s.Warp(parallel.Active))
	},
	"trap": func(s *statement) { s.Trap(ops.ErrorLaunchFailure) },
}

// memory reads an operand such as [%1+16]. A 32-bit address, which is an offset into one memory space, has no meaning here.
func (s *statement) memory(field string) ops.Place {
	base, displacement, displaced := strings.Cut(strings.Trim(field, "[]"), "+")
	s.require(s.registers[base] != nil && s.registers[base].Type.Bits == 64)
	at := ops.Place{Base: s.read(base, parallel.Ptr)}
	if displaced {
		at.Offset, _ = s.literal(displacement, parallel.I64).Int()
	}
	return at
}

// access reads the modifiers that loads and stores share. If the access is ordered, it also returns a fence's scope.
func (s *statement) access(address string, ordering string) (at ops.Place, t dataType, ordered parallel.Kind) {
	s.ignore("global", "shared", "local", "const", "weak", "nc", "ca", "cg", "cs", "lu", "wb", "wt", "v2", "v4")
	s.modifiers = slices.DeleteFunc(s.modifiers, func(hint string) bool {
		return strings.HasPrefix(hint, "L1::") || strings.HasPrefix(hint, "L2::") && hint != "L2::cache_hint"
	})
	t, at = s.takeType(), s.memory(address)
	s.require(t.Storable())
	at = ops.Place{Base: s.Address(at), Align: t.ElemSize()}
	strength := s.take("volatile", "cv", "relaxed", ordering)
	at.Volatile = strength != ""
	if scope := s.takeScope(); strength == ordering {
		ordered = scope
	}
	return at, t, ordered
}

func (s *statement) takeScope() parallel.Kind {
	if s.take("cta", "gl", "gpu", "sys") == "cta" {
		return parallel.BlockScope
	}
	return parallel.SystemScope
}

func (s *statement) loadVector() {
	readOnly := slices.Contains(s.modifiers, "nc") || slices.Contains(s.modifiers, "const")
	from, t, ordered := s.access(s.field(1), "acquire")
	from.Rereads = s.volatile && !readOnly
	for i, register := range vectorFields(s.field(0)) {
		v := s.LoadAt(from.Plus(int64(i)*t.ElemSize()), t.Type)
		if old := s.registers[register]; old != nil && t.signed {
			v = s.Resize(parallel.OpSExt, v, old.Type.Bits)
		}
		s.write(register, v)
	}
	if ordered != "" {
		s.Fence(ordered)
	}
}

func (s *statement) storeVector() {
	to, t, ordered := s.access(s.field(0), "release")
	if ordered != "" {
		s.Fence(ordered)
	}
	for i, register := range vectorFields(s.field(1)) {
		s.StoreAt(to.Plus(int64(i)*t.ElemSize()), s.read(register, t.Type))
	}
}

func (s *statement) memoryBarrier() {
	s.ignore("sc", "acq_rel")
	s.Fence(s.takeScope())
}

// barrier imports the barriers of a warp and of the whole block. One that counts threads is refused.
func (s *statement) barrier() {
	s.ignore("cta", "aligned")
	s.require(s.take("sync") != "" && len(s.fields) == 1)
	if s.take("warp") != "" {
		s.Op(parallel.OpWarp, parallel.Attrs{Kind: parallel.Sync}, nil, s.read(s.fields[0], parallel.I32))
	} else {
		s.Barrier()
	}
}

// members removes and returns the mask at the end of a .sync instruction. The old forms involve the active lanes.
func (s *statement) members() *parallel.Value {
	if s.take("sync") == "" {
		return s.Warp(parallel.Active)
	}
	mask := s.read(s.field(max(len(s.fields)-1, 0)), parallel.I32)
	s.fields = s.fields[:len(s.fields)-1]
	return mask
}

func (s *statement) shuffle() {
	s.ignore("b32")
	mask, mode := s.members(), s.take("up", "down", "bfly", "idx")
	s.require(mode != "")
	args, lane := s.sources(parallel.I32, parallel.I32, parallel.I32), s.LaneID()
	operand, segment := s.With(parallel.OpAnd, args[1], 31), s.With(parallel.OpAnd, s.With(parallel.OpLShr, args[2], 8), 31)
	bound, within := s.blend(segment, lane, s.With(parallel.OpAnd, args[2], 31)), parallel.SLE
	var source *parallel.Value
	switch mode {
	case "up":
		source, within = s.Binary(parallel.OpSub, lane, operand), parallel.SGE
	case "down":
		source = s.Binary(parallel.OpAdd, lane, operand)
	case "bfly":
		source = s.Binary(parallel.OpXor, lane, operand)
	default:
		source = s.blend(segment, lane, operand)
	}
	inRange := s.ICmp(within, source, bound)
	result, predicate, hasPredicate := strings.Cut(s.fields[0], "|")
	s.write(result, s.Warp(parallel.Shuffle, mask, args[0], s.Select(inRange, source, lane)))
	if hasPredicate {
		s.write(predicate, inRange)
	}
}

func (s *statement) vote() {
	s.ignore("b32", "pred")
	mask, mode := s.members(), s.take("ballot", "any", "all", "uni")
	s.require(mode != "")
	ballot := s.sources(parallel.I1)[0]
	none := func(ballot *parallel.Value) *parallel.Value {
		return s.ICmp(parallel.EQ, s.Warp(parallel.Ballot, mask, ballot), ops.Word(0))
	}
	switch mode {
	case "ballot":
		s.write(s.fields[0], s.Warp(parallel.Ballot, mask, ballot))
	case "any":
		s.write(s.fields[0], s.Not(none(ballot)))
	case "all":
		s.write(s.fields[0], none(s.Not(ballot)))
	default:
		s.write(s.fields[0], s.Either(none(ballot), none(s.Not(ballot))))
	}
}
