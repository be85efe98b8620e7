package random

import "fmt"

// Route is the way in which a kernel gets a pointer.
type Route string

// The routes.
const (
	Direct  Route = ""        // T* p
	Boxed   Route = "boxed"   // Box<T> box, with the pointer after 8 bytes
	Rebased Route = "rebased" // T* base, i64 by: an unrelated allocation, and the elements from there to the buffer
	Listed  Route = "listed"  // T** list, which holds the pointer twice
)

// chooseRoutes picks how the kernel gets its arguments.
func (g *generator) chooseRoutes() {
	g.boxedScalars = g.chance(15)
	devious := g.chance(30)
	for _, a := range g.arrays {
		if a.isParameter() && (devious || a.alias != nil) && g.chance(60) {
			a.route = pick(g, Boxed, Rebased, Rebased, Listed)
		}
	}
}

// parameter spells what the kernel takes for an array, and the declaration that then names the array, if any.
func (a *array) parameter() (parameter, local string) {
	declare := func(value string) string { return fmt.Sprintf("%s* %s = %[2]s%s;", a.elem, a.name, value) }
	switch a.route {
	case Boxed:
		return fmt.Sprintf("Box<%s> %s_box", a.elem, a.name), declare("_box.pointer")
	case Rebased:
		return fmt.Sprintf("%s* %s_base, i64 %[2]s_by", a.elem, a.name), declare("_base + " + a.name + "_by")
	case Listed:
		return fmt.Sprintf("%s** %s_list", a.elem, a.name), declare("_list[threadIdx.x & 1]")
	}
	return fmt.Sprintf("%s* %s%s", a.elem, keyword("__restrict__", a.restrict), a.name), ""
}
