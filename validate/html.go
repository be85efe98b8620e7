package validate

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"

	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/validate/internal/array"
)

//go:embed report.html
var pageTemplate string

// HTMLReport is the kind of file that Report.HTML may replace.
var HTMLReport = outfile.Matching("an HTML report of gpu2cpu validate", `<title>gpu2cpu validate:`)

// HTML returns the report as one page that needs no other file. It draws where the wrong values of each buffer lie.
func (r *Report) HTML() ([]byte, error) {
	page, err := template.New("").Funcs(template.FuncMap{
		"name": (*Result).name, "caveat": (*Result).caveat, "details": (*Result).details, "draw": draw,
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = page.Execute(&text, r)
	return text.Bytes(), err
}

// figure is a map as the page shows it.
type figure struct {
	*array.Map
	Picture           template.URL
	Wide, High        int    // in pixels
	Top, Bottom       string // the indices at which the first and last rows start
	LastColumn, Scale string
}

func draw(m Mismatch) (figure, error) {
	const side, largestCell, thinnest = 640, 20, 12
	picture := &image.Paletted{Pix: m.Map.Cells, Stride: m.Map.Width, Rect: image.Rect(0, 0, m.Map.Width, m.Map.Height), Palette: palette()}
	var data bytes.Buffer
	err := png.Encode(&data, picture)
	cell := min(side/max(m.Map.Width, m.Map.Height), largestCell)
	layout := array.Source{Element: array.Plain(bytesType), Shape: m.Shape}
	f := figure{
		Map: m.Map, Picture: template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data.Bytes())),
		Wide: m.Map.Width * min(side/m.Map.Width, largestCell), High: max(m.Map.Height*cell, thinnest),
		Top: layout.Index(0), Bottom: layout.Index((m.Map.Rows - 1) * m.Map.Columns), LastColumn: fmt.Sprint("+", m.Map.Columns-1),
	}
	if m.Map.CellWidth*m.Map.CellHeight > 1 {
		f.Scale = fmt.Sprintf("A cell shows the worst of %d × %d elements.", m.Map.CellHeight, m.Map.CellWidth)
	}
	return f, err
}

// palette has the colours of the legend in report.html.
func palette() color.Palette {
	colours := make(color.Palette, array.PastTheEnd+1)
	for level := array.LowestLevel; level <= array.HighestLevel; level++ {
		mix := func(from, to int) uint8 { return uint8(from + (to-from)*level/array.HighestLevel) }
		colours[level] = color.RGBA{mix(0xff, 0xb0), mix(0xc0, 0x00), mix(0x30, 0x20), 0xff}
	}
	colours[array.Right] = color.RGBA{0xd9, 0xe2, 0xec, 0xff}
	colours[array.NotFinite] = color.RGBA{0x50, 0x20, 0xc0, 0xff}
	colours[array.PastTheEnd] = color.Transparent
	return colours
}
