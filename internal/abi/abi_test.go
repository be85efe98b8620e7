package abi

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"gpu2cpu/internal/clang"
)

// constants gives the C++ expression that each constant mirrors.
var constants = map[string]int{
	"GPU2CPU_ABI_VERSION":           Version,
	"GPU2CPU_REGISTRATION_PRIORITY": RegistrationPriority,
	"GPU2CPU_ARENA_ALIGN":           ArenaAlign,
	"GPU2CPU_MARGIN":                Margin,
	"GPU2CPU_MAX_PARTIAL_SUMS":      MaxPartialSums,
	"sizeof(gpu2cpu_kernel)":        KernelSize,

	"offsetof(gpu2cpu_context, thread_idx)": ContextThreadIdx,
	"offsetof(gpu2cpu_context, block_idx)":  ContextBlockIdx,
	"offsetof(gpu2cpu_context, block_dim)":  ContextBlockDim,
	"offsetof(gpu2cpu_context, grid_dim)":   ContextGridDim,
	"offsetof(gpu2cpu_context, args)":       ContextArgs,
	"offsetof(gpu2cpu_context, shared)":     ContextShared,
	"offsetof(gpu2cpu_context, scratch)":    ContextScratch,
	"offsetof(gpu2cpu_context, device)":     ContextDevice,

	"GPU2CPU_MAX_DEVICES":        MaxDevices,
	"GPU2CPU_VARIABLE_MANAGED":   VariableManaged,
	"GPU2CPU_VARIABLE_ALLOCATED": VariableAllocated,

	"offsetof(gpu2cpu_partial_sums, start)": PartialSumsStart,
	"offsetof(gpu2cpu_partial_sums, bytes)": PartialSumsBytes,
	"offsetof(gpu2cpu_partial_sums, sums)":  PartialSumsSums,
	"sizeof(gpu2cpu_partial_sums)":          PartialSumsSize,

	"GPU2CPU_KERNEL_POLLS":        KernelPolls,
	"GPU2CPU_KERNEL_GRID_SYNC":    KernelGridSync,
	"GPU2CPU_KERNEL_CALLS":        KernelCalls,
	"GPU2CPU_KERNEL_CHECKED":      KernelChecked,
	"GPU2CPU_KERNEL_FTZ":          KernelFTZ,
	"GPU2CPU_KERNEL_NO_VARIABLES": KernelNoVariables,

	"Space::kGlobal":        SpaceGlobal,
	"Space::kConstant":      SpaceConstant,
	"Space::kShared":        SpaceShared,
	"Space::kDynamicShared": SpaceDynamicShared,
	"Space::kPrivate":       SpacePrivate,
	"Space::kArgument":      SpaceArgument,
	"Action::kRead":         ActionRead,
	"Action::kWrite":        ActionWrite,
	"Action::kUpdate":       ActionUpdate,
	"Strength::kPlain":      StrengthPlain,
	"Strength::kVolatile":   StrengthVolatile,
	"Strength::kAtomic":     StrengthAtomic,
	"kAcquires":             SiteAcquires,
	"kMayBeUndefined":       SiteMayBeUndefined,
	"kOncePerPhase":         SiteOncePerPhase,
	"sizeof(Site)":          CheckSiteSize,
}

// Go lays these out as C does.
var structs = map[string]reflect.Type{
	"gpu2cpu_module":     reflect.TypeFor[Module[uint64]](),
	"gpu2cpu_kernel":     reflect.TypeFor[Kernel[uint64]](),
	"gpu2cpu_recipe":     reflect.TypeFor[Recipe[uint64]](),
	"gpu2cpu_pitch":      reflect.TypeFor[Pitch](),
	"gpu2cpu_version":    reflect.TypeFor[KernelVersion[uint64]](),
	"gpu2cpu_parameter":  reflect.TypeFor[Parameter](),
	"gpu2cpu_variable":   reflect.TypeFor[Variable[uint64]](),
	"gpu2cpu_relocation": reflect.TypeFor[Relocation[uint64]](),
	"gpu2cpu_site":       reflect.TypeFor[Site[uint64]](),
}

var wordStart = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "$1${3}_$2$4"))
}

func TestMirrorsTheHeaders(t *testing.T) {
	text := []byte("#include \"sanitizer/abi.h\"\nusing namespace gpu2cpu::sanitize;\n")
	assert := func(expression string, value any) {
		text = fmt.Appendf(text, "static_assert(size_t(%s) == %d);\n", expression, value)
	}
	for expression, value := range constants {
		assert(expression, value)
	}
	for name, mirror := range structs {
		assert("sizeof("+name+")", mirror.Size())
		for _, field := range reflect.VisibleFields(mirror) {
			assert(fmt.Sprintf("offsetof(%s, %s)", name, snakeCase(field.Name)), field.Offset)
			assert(fmt.Sprintf("sizeof(%s::%s)", name, snakeCase(field.Name)), field.Type.Size())
		}
	}
	for prefix, members := range map[string]any{"GPU2CPU_": Methods, "GPU2CPU_VOTE_": Votes, "GPU2CPU_WARP_": WarpOps, "GPU2CPU_SUM_": SumTypes} {
		for i, member := range reflect.ValueOf(members).Seq2() {
			assert(prefix+strings.ToUpper(cmp.Or(fmt.Sprint(member), "none")), i.Int())
		}
	}

	compiler, err := clang.Find()
	if err != nil {
		t.Fatal(err)
	}
	for _, triple := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu"} {
		_, _, err := compiler.Run(t.Context(), text, "--target="+triple, "-ffreestanding", "-xc++", "-std=c++17", "-fsyntax-only", "-I../../cudart", "-")
		if err != nil {
			t.Errorf("%s: %v", triple, err)
		}
	}
}
