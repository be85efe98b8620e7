package main

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

// The chart's geometry, in pixels.
const (
	chartLeft, chartTop, chartRight = 120, 64, 50
	plotWidth, barHeight, groupGap  = 560, 11, 9
)

// chart draws the times of gpu2cpu and OpenMP as SVG bars, relative to the best OpenCL runtime if there is one.
func (s *summary) chart() []byte {
	series := []struct{ name, colour string }{{ourName, "#2355c4"}, {openMPName, "#aab2c0"}}
	baseline := openMPName
	if slices.Contains(s.Contenders, bestOpenCL) {
		baseline = bestOpenCL
	}
	names, rows, longest := append(slices.Clone(s.scored), "geomean"), []*row{}, 1.0
	for _, name := range s.scored {
		rows = append(rows, s.Workloads[name])
	}
	if len(rows) > 0 {
		rows = append(rows, s.Geomean)
	}
	for _, r := range rows {
		for _, each := range series {
			longest = max(longest, r.MS[each.name]/r.MS[baseline])
		}
	}

	var out bytes.Buffer
	draw := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	step := len(series)*barHeight + groupGap
	bottom, unit := chartTop+len(rows)*step, plotWidth/longest
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`,
		chartLeft+plotWidth+chartRight, bottom+24)
	draw(`<rect width="100%%" height="100%%" fill="white"/>`)
	draw(`<text x="%d" y="22" font-size="15" font-weight="bold">Time relative to %s (shorter is faster)</text>`, chartLeft, baseline)
	for i, each := range series {
		draw(`<rect x="%d" y="36" width="11" height="11" fill="%s"/>`, chartLeft+100*i, each.colour)
		draw(`<text x="%d" y="46">%s</text>`, chartLeft+100*i+16, each.name)
	}
	draw(`<path d="M%.1f %d V%d" stroke="#b3350f" stroke-dasharray="4 3"/>`, chartLeft+unit, chartTop-6, bottom)
	draw(`<text x="%.1f" y="%d" text-anchor="middle" fill="#b3350f">%s = 1</text>`, chartLeft+unit, bottom+14, baseline)
	for i, r := range rows {
		top := chartTop + i*step
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, chartLeft-8, top+barHeight+4, html.EscapeString(names[i]))
		for j, each := range series {
			relative, y := r.MS[each.name]/r.MS[baseline], top+j*barHeight
			draw(`<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`, chartLeft, y, relative*unit, barHeight-1, each.colour)
			draw(`<text x="%.1f" y="%d" font-size="10">%.2f</text>`, chartLeft+relative*unit+4, y+barHeight-2, relative)
		}
	}
	draw(`</svg>`)
	return out.Bytes()
}
