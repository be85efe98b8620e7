package validate

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gpu2cpu/driver"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
)

// --update works in three steps. The first case to expect a file stages it in a temporary folder. Every case that
// expects it is then validated against the staged copy. At the end, the copy takes the file's place if all have agreed.

// Update says what --update did with one reference.
type Update struct {
	File    string `json:"file"`
	Written bool   `json:"written"`
	Message string `json:"message"`
}

func (u Update) String() string {
	if u.Written {
		return "wrote " + u.File + ": " + u.Message
	}
	return "kept  " + u.File + ": " + u.Message
}

// user is a case that names a file.
type user struct {
	*suite
	*casefile.Case
}

func (u user) String() string { return u.path + ":" + u.Name }

// recording is a reference that cases of this run expect.
type recording struct {
	path   string
	number int
	users  []user
	kept   string // why the file stays as it is, once that is known

	staged casefile.DataFile
	author user
	change string
}

func (r *recording) isOpen() bool { return r.kept == "" && r.staged.Path == "" }

func (r *recording) read() (array.Source, error) { return r.staged.Read("", math.MaxInt) }

// recorder holds the recordings of a run. The zero recorder has none.
type recorder struct {
	recordings []*recording
	files      map[*casefile.Buffer]*recording
	dir        string
}

// buffersOf visits the buffers of the cases that pass a test.
func buffersOf(suites []*suite, wanted func(*casefile.Case) bool, visit func(user, *casefile.Buffer)) {
	for _, s := range suites {
		for _, c := range s.all {
			for _, b := range c.Buffers {
				if wanted(c) {
					visit(user{s, c}, b)
				}
			}
		}
	}
}

// newRecorder finds what the running suites may record. known holds them, and the other suites that may use their files.
func (o *Options) newRecorder(running, known []*suite) *recorder {
	r, byIdentity, runs := &recorder{files: map[*casefile.Buffer]*recording{}}, map[string]*recording{}, map[*casefile.Case]bool{}
	for _, s := range running {
		for _, c := range s.cases {
			runs[c] = true
		}
	}
	buffersOf(running, func(c *casefile.Case) bool { return runs[c] }, func(u user, b *casefile.Buffer) {
		file := b.Expect
		if file.Path == "" {
			return
		}
		id := outfile.Resolve(file.Path)
		if byIdentity[id] == nil {
			byIdentity[id] = &recording{path: file.Path, number: len(r.recordings)}
			r.recordings = append(r.recordings, byIdentity[id])
		}
		pending := byIdentity[id]
		r.files[b], pending.users = pending, append(pending.users, u)
		switch {
		case file.Member != "" || file.IsArchive():
			pending.kept = "--update does not write .npz archives"
		case u.XFail != "" && o.NVCC == "": // the reference is the one thing about such a case that is known to be right
			pending.kept = u.String() + " has xfail"
		}
	})
	keep := func(pending *recording, why string) {
		if _, err := os.Stat(pending.path); err == nil && pending.kept == "" {
			pending.kept = why
		}
	}
	buffersOf(known, func(c *casefile.Case) bool { return !runs[c] }, func(u user, b *casefile.Buffer) {
		if path := b.Expect.Path; path != "" && byIdentity[outfile.Resolve(path)] != nil {
			keep(byIdentity[outfile.Resolve(path)], "it is also the reference of "+u.String()+", which is not in this run")
		}
	})
	if at := slices.IndexFunc(known, func(s *suite) bool { return s.err != nil && isTOML(s.path) }); at >= 0 {
		for _, pending := range r.recordings {
			keep(pending, known[at].path+" has a mistake, and may use it too")
		}
	}
	return r
}

// planFiles holds the run to the rule for outputs, before it writes any.
func (r *recorder) planFiles(plan *outfile.Plan, known []*suite) error {
	var errs []error
	for _, s := range known {
		if isTOML(s.path) {
			errs = append(errs, plan.Reads(s.path, "a case file"))
		}
		if s.File != nil {
			errs = append(errs, plan.Reads(s.Source, "a source"))
		}
	}
	written := map[string]bool{}
	for _, pending := range r.recordings {
		written[outfile.Resolve(pending.path)] = pending.isOpen()
	}
	buffersOf(known, func(*casefile.Case) bool { return true }, func(u user, b *casefile.Buffer) {
		if path := b.File.Path; path != "" {
			errs = append(errs, plan.Reads(path, fmt.Sprintf("the input %s of %s", b.Name, u)))
		}
		if path := b.Expect.Path; path != "" && !written[outfile.Resolve(path)] {
			errs = append(errs, plan.Reads(path, "a reference of "+u.String()))
		}
	})
	for _, pending := range r.recordings {
		if !pending.isOpen() {
			continue
		}
		use := "the reference that --update records for " + pending.users[0].String()
		err := plan.Writes(pending.path, use, outfile.Prefixed("an .npy file", array.NpyMagic))
		if err == nil && (driver.IsSourceOrHeader(pending.path) || isTOML(pending.path)) { // it may be empty, or included if present
			err = fmt.Errorf("%s is named as a source or case file is, and cannot be %s", pending.path, use)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// spansSuites reports whether the order in which suites run decides who records a file.
func (r *recorder) spansSuites() bool {
	return slices.ContainsFunc(r.recordings, func(pending *recording) bool {
		return slices.ContainsFunc(pending.users, func(u user) bool { return u.suite != pending.users[0].suite })
	})
}

// stage proposes the contents of a buffer as a reference, unless the file has them already.
func (r *recorder) stage(pending *recording, author user, b *buffer, data []byte) error {
	if pending.change, pending.kept = describeChange(b, data); pending.kept != "" {
		return nil
	}
	file, err := os.Create(filepath.Join(r.dir, strconv.Itoa(pending.number)+".npy"))
	if err != nil {
		return err
	}
	recorded := array.Array{Element: b.initial.Element, Data: data}
	if err := errors.Join(recorded.WriteNpy(file, b.initial.Shape), file.Close()); err != nil {
		return err
	}
	pending.staged, pending.author = casefile.DataFile{Path: file.Name(), Pos: b.Pos}, author
	return nil
}

// describeChange says how data differs from a buffer's stored reference, or else why that is to be kept.
func describeChange(b *buffer, data []byte) (change, kept string) {
	now := b.contents(data)
	holds := fmt.Sprintf("%d of %s", b.initial.Count(), b.initial.Element)
	old, err := b.Reference(b.initial.Element)
	switch _, missing := os.Stat(b.Expect.Path); {
	case missing != nil:
		return "new, with " + holds, ""
	case err != nil:
		return "it could not be read, and now holds " + holds, ""
	case !b.suits(&old):
		return fmt.Sprintf("it held %d of %s, and now holds %s", old.Count(), old.Element, holds), ""
	}
	tolerance, retyped := array.Tolerance{}, ""
	if !now.Equal(old.Element) { // it was made elsewhere, and is the better reference while it is met
		tolerance, retyped = b.Tolerance, fmt.Sprintf(", and %s to %s", old.Element, b.initial.Element)
	}
	switch m, err := array.Compare(now, b.initial, old, tolerance); {
	case err != nil:
		return "it could not be read, and now holds " + holds, ""
	case m != nil:
		return fmt.Sprintf("%d of %d values changed%s; the first at %s from %s to %s, the most at %s from %s to %s", m.Count, m.Of,
			retyped, m.First.At, m.First.Want, m.First.Got, m.Worst.At, m.Worst.Want, m.Worst.Got), ""
	}
	return "", "it is up to date"
}

// commit writes the staged files with which all their cases have agreed.
func (r *recorder) commit(results []Result) ([]Update, error) {
	agrees := map[*casefile.Case]bool{}
	for _, result := range results {
		earlier, seen := agrees[result.of]
		agrees[result.of] = result.OK() && (earlier || !seen)
	}
	var updates []Update
	for _, pending := range r.recordings {
		update := Update{File: pending.path, Message: pending.kept}
		switch dissenter := slices.IndexFunc(pending.users, func(u user) bool { return !agrees[u.Case] }); {
		case pending.kept != "":
		case dissenter >= 0:
			update.Message = pending.users[dissenter].String() + " failed"
		default:
			if err := os.MkdirAll(filepath.Dir(pending.path), 0o777); err != nil {
				return updates, err
			}
			if err := outfile.Copy(pending.path, pending.staged.Path); err != nil {
				return updates, err
			}
			update.Written, update.Message = true, pending.change
		}
		updates = append(updates, update)
	}
	return updates, nil
}
