package frontend

import (
	"slices"
	"strings"

	"gpu2cpu/parallel"
)

// ptxActions are the instructions that touch memory or involve other threads.
var ptxActions = map[string]func(*ptxStatement){
	"ld": (*ptxStatement).loadVector, "ldu": (*ptxStatement).loadVector, "st": (*ptxStatement).storeVector,
	"prefetch": func(s *ptxStatement) {
		s.ignore("global", "L1", "L2")
		s.Op(parallel.OpPrefetch, parallel.Attrs{}, nil, s.address(s.memory(s.field(0))))
	},
	"membar": (*ptxStatement).memoryBarrier, "fence": (*ptxStatement).memoryBarrier,
	"bar": (*ptxStatement).barrier, "barrier": (*ptxStatement).barrier,
	"shfl": (*ptxStatement).shuffle, "vote": (*ptxStatement).vote,
	"activemask": func(s *ptxStatement) {
		s.ignore("b32")
		s.write(s.field(0), s.warp(parallel.Active))
	},
	"trap": func(s *ptxStatement) { trap(s.Builder, errorLaunchFailure) },
}

// memory reads an operand such as [%1+16]. A 32-bit address, which is an offset into one memory space, has no meaning here.
func (s *ptxStatement) memory(field string) place {
	base, displacement, displaced := strings.Cut(strings.Trim(field, "[]"), "+")
	s.require(s.registers[base] != nil && s.registers[base].Type.Bits == 64)
	at := place{base: s.read(base, parallel.Ptr)}
	if displaced {
		at.offset, _ = s.literal(displacement, parallel.I64).Int()
	}
	return at
}

// access reads the modifiers that loads and stores share. If the access is ordered, it also returns a fence's scope.
func (s *ptxStatement) access(address string, ordering string) (at place, t ptxType, ordered parallel.Kind) {
	s.ignore("global", "shared", "local", "const", "weak", "nc", "ca", "cg", "cs", "lu", "wb", "wt", "v2", "v4")
	s.modifiers = slices.DeleteFunc(s.modifiers, func(hint string) bool {
		return strings.HasPrefix(hint, "L1::") || strings.HasPrefix(hint, "L2::") && hint != "L2::cache_hint"
	})
	t, at = s.takeType(), s.memory(address)
	s.require(t.Storable())
	at = place{base: s.address(at), align: t.ElemSize()}
	strength := s.take("volatile", "cv", "relaxed", ordering)
	at.volatile = strength != ""
	if scope := s.takeScope(); strength == ordering {
		ordered = scope
	}
	return at, t, ordered
}

func (s *ptxStatement) takeScope() parallel.Kind {
	if s.take("cta", "gl", "gpu", "sys") == "cta" {
		return parallel.BlockScope
	}
	return parallel.SystemScope
}

func (s *ptxStatement) loadVector() {
	readOnly := slices.Contains(s.modifiers, "nc") || slices.Contains(s.modifiers, "const")
	from, t, ordered := s.access(s.field(1), "acquire")
	from.rereads = s.volatile && !readOnly
	for i, register := range vectorFields(s.field(0)) {
		v := s.load(from.plus(int64(i)*t.ElemSize()), t.Type)
		if old := s.registers[register]; old != nil && t.signed {
			v = s.resize(parallel.OpSExt, v, old.Type.Bits)
		}
		s.write(register, v)
	}
	if ordered != "" {
		s.fence(ordered)
	}
}

func (s *ptxStatement) storeVector() {
	to, t, ordered := s.access(s.field(0), "release")
	if ordered != "" {
		s.fence(ordered)
	}
	for i, register := range vectorFields(s.field(1)) {
		s.store(to.plus(int64(i)*t.ElemSize()), s.read(register, t.Type))
	}
}

func (s *ptxStatement) memoryBarrier() {
	s.ignore("sc", "acq_rel")
	s.fence(s.takeScope())
}

// barrier imports the barriers of a warp and of the whole block. One that counts threads is refused.
func (s *ptxStatement) barrier() {
	s.ignore("cta", "aligned")
	s.require(s.take("sync") != "" && len(s.fields) == 1)
	if s.take("warp") != "" {
		s.Op(parallel.OpWarp, parallel.Attrs{Kind: parallel.Sync}, nil, s.read(s.fields[0], parallel.I32))
	} else {
		s.Barrier()
	}
}

// members removes and returns the mask at the end of a .sync instruction. The old forms involve the active lanes.
func (s *ptxStatement) members() *parallel.Value {
	if s.take("sync") == "" {
		return s.warp(parallel.Active)
	}
	mask := s.read(s.field(max(len(s.fields)-1, 0)), parallel.I32)
	s.fields = s.fields[:len(s.fields)-1]
	return mask
}

func (s *ptxStatement) shuffle() {
	s.ignore("b32")
	mask, mode := s.members(), s.take("up", "down", "bfly", "idx")
	s.require(mode != "")
	args, lane := s.sources(parallel.I32, parallel.I32, parallel.I32), s.laneID()
	operand, segment := s.with(parallel.OpAnd, args[1], 31), s.with(parallel.OpAnd, s.with(parallel.OpLShr, args[2], 8), 31)
	bound, within := s.blend(segment, lane, s.with(parallel.OpAnd, args[2], 31)), parallel.SLE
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
	s.write(result, s.warp(parallel.Shuffle, mask, args[0], s.Select(inRange, source, lane)))
	if hasPredicate {
		s.write(predicate, inRange)
	}
}

func (s *ptxStatement) vote() {
	s.ignore("b32", "pred")
	mask, mode := s.members(), s.take("ballot", "any", "all", "uni")
	s.require(mode != "")
	ballot := s.sources(parallel.I1)[0]
	none := func(ballot *parallel.Value) *parallel.Value {
		return s.ICmp(parallel.EQ, s.warp(parallel.Ballot, mask, ballot), word(0))
	}
	switch mode {
	case "ballot":
		s.write(s.fields[0], s.warp(parallel.Ballot, mask, ballot))
	case "any":
		s.write(s.fields[0], s.Not(none(ballot)))
	case "all":
		s.write(s.fields[0], none(s.Not(ballot)))
	default:
		s.write(s.fields[0], s.either(none(ballot), none(s.Not(ballot))))
	}
}
