package difftest

import (
	_ "embed"
	"fmt"
	"strings"

	"gpu2cpu/validate/internal/random"
)

//go:embed host.cuh
var hostSource string

// deviceSource returns the kernels of some trials as one file.
func deviceSource(trials []Trial) string {
	var source strings.Builder
	source.WriteString(random.Prelude)
	for _, trial := range trials {
		source.WriteString(trial.Source)
	}
	return source.String()
}

// programSource returns a CUDA program that launches any one of the trials, by its number.
func programSource(trials []Trial) string {
	var launches strings.Builder
	for i, trial := range trials {
		fmt.Fprintf(&launches, "  if (kernel == %d) {\n%s  }\n", i, trial.launches())
	}
	return deviceSource(trials) + hostSource + "void host::launch(int kernel) {\n" + launches.String() + "}\n"
}

// launches spells the launch, beside any that never happens but tells the compiler of another shape.
func (t Trial) launches() string {
	shape := func(function string, s [3]int) string {
		return fmt.Sprintf("%s(%d, %d, %d)", function, s[0], s[1], s[2])
	}
	launch := func(block string) string {
		if t.Cooperative {
			return fmt.Sprintf("cooperate(%s, %s, %s, %d%s);\n", t.Name, shape("dim3", t.Grid), block, t.SharedBytes,
				strings.TrimSuffix(", "+t.arguments(), ", "))
		}
		return fmt.Sprintf("%s<<<%s, %s, %d>>>(%s);\n", t.Name, shape("dim3", t.Grid), block, t.SharedBytes, t.arguments())
	}
	known, unknown := launch(shape("dim3", t.Block)), launch(shape("unknown", t.Block))
	switch t.Config.Shapes {
	case OnlyShape:
		return "    " + known
	case LikelyShape:
		return "    " + known + "    if (never) " + unknown
	case OtherShape:
		return "    " + unknown + "    if (never) " + launch(shape("dim3", otherShape(t.Block)))
	}
	return "    " + unknown
}

func (t Trial) arguments() string {
	var args, scalars []string
	for _, b := range t.Buffers {
		pointer := fmt.Sprintf("(%s*)buffers[%d] + %d", b.Type, allocationOf(t.Case, b), b.Offset)
		format := map[random.Route]string{
			random.Direct: "%[1]s", random.Boxed: "Box<%[2]s>{0, %[1]s}",
			random.Rebased: "(%[2]s*)unrelated, distance(%[1]s)", random.Listed: "list(%[1]s)",
		}[b.Route]
		args = append(args, fmt.Sprintf(format, pointer, b.Type))
	}
	for _, n := range t.Scalars {
		scalars = append(scalars, fmt.Sprintf("i32(%d)", n))
	}
	if t.BoxedScalars {
		scalars = []string{fmt.Sprintf("Fields<i32, %d>{{%s}}", len(scalars), strings.Join(scalars, ", "))}
	}
	return strings.Join(append(args, scalars...), ", ")
}
