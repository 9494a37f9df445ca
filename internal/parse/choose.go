package parse

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/parts"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
)

// part is a sheet, a member of an archive, or one of the tables stacked in a text.
type part struct {
	name   string
	hidden bool
	// open may be called twice: for a look at its sample, and then for its rows.
	open func(Options) (rows, error)
	// look, unless nil, takes the place of open for the sample of a part that can be opened only once.
	look func(Options) (rows, error)
	// within is what is wanted of the parts that it has itself.
	within parts.Wanted
}

// container is a file's parts, and what is known of each.
type container struct {
	kind      parts.Kind
	all       []part
	summaries []parts.Summary
	options   Options
	// columns lets parts with the same columns share one list of them.
	columns map[string][]string
	// names are those of the parts, without their folders.
	names map[string]bool
}

// openParts chooses among a file's parts, and reads those one after another.
func openParts(kind parts.Kind, all []part, o Options) (rows, error) {
	const partBytes = 512
	o.place.memory.Take(allowance.Directory, partBytes*len(all))
	c := &container{kind: kind, all: all, options: o, columns: map[string][]string{}, names: map[string]bool{}}
	for _, p := range all {
		c.names[path.Base(p.name)] = true
		// A part that nobody looks at is taken for a table.
		c.summaries = append(c.summaries, parts.Summary{Name: p.name, Hidden: p.hidden, IsTable: true, Rows: 1})
	}
	wanted := parts.Wanted(o.Settings.Part)
	choose := c.chooseUnasked
	if wanted != "" {
		choose = c.chooseWanted
	}
	chosen, err := choose()
	if err != nil {
		return nil, err
	}
	at := &c.options.place
	at.asked = at.asked || wanted != "" || o.Settings.Sheet != ""
	feedNamesParts := slices.Contains(o.Feed.Columns.Names(), schema.Part)
	at.joined = at.joined || len(chosen) > 1 || wanted.IsPattern() || feedNamesParts
	return join(c, chosen)
}

func (c *container) chooseUnasked() ([]int, error) {
	if len(c.all) == 1 && !c.all[0].hidden {
		return []int{0}, nil
	}
	if err := c.look(func(i int) bool { return !c.all[i].hidden }); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.summaries, func(s parts.Summary) bool { return s.Columns != nil }) {
		if err := c.look(func(i int) bool { return c.all[i].hidden }); err != nil {
			return nil, err
		}
	}
	main, err := parts.Main(c.kind, c.summaries, c.options.Feed.Columns)
	if err != nil {
		return nil, err
	}
	return parts.Unasked(c.kind, c.summaries, main), nil
}

func (c *container) chooseWanted() (chosen []int, err error) {
	wanted := parts.Wanted(c.options.Settings.Part)
	picks, err := wanted.Pick(c.kind, c.summaries)
	if err != nil {
		return nil, err
	}
	for _, pick := range picks {
		c.all[pick.Position].within = pick.Within
		chosen = append(chosen, pick.Position)
	}
	if len(chosen) == 1 {
		return chosen, nil
	}
	isChosen := func(i int) bool { _, found := slices.BinarySearch(chosen, i); return found }
	if err := c.look(isChosen); err != nil {
		return nil, err
	}
	return parts.TablesAmong(c.summaries, chosen)
}

// look reads the sample of some parts. It fails only for what is wrong with the whole file.
func (c *container) look(at func(position int) bool) error {
	for i := range c.all {
		if !at(i) {
			continue
		}
		summary := &c.summaries[i]
		summary.IsTable, summary.Rows = false, 0
		err := c.sumUp(c.all[i], summary)
		problem, isPartsOwn := errors.AsType[*report.Error](err)
		switch {
		case isPartsOwn && problem.Scope != report.WholeFile:
			summary.Problem = problem
		case err != nil:
			return c.blame(i, err)
		}
	}
	return nil
}

// lookOptions leave out the settings that hold the main table to something, which notes would fail.
func (c *container) lookOptions() Options {
	const enoughBytes = 32 << 10
	o := c.options
	o.Threads, o.SampleOnly, o.Origins = 1, true, false
	if c.kind != parts.Stacked { // where the rows are counted
		o.tuning.Sample = enoughBytes
	}
	o.place.constants, o.place.joined = nil, false
	o.place.glance = true
	o.Settings.Columns, o.Settings.Readings, o.Settings.InferTypes, o.Settings.OnError = nil, nil, nil, ""
	return o
}

func (c *container) sumUp(p part, summary *parts.Summary) (err error) {
	if p.look != nil {
		p.open = p.look
	}
	r, err := openPart(p, c.lookOptions())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	outline := r.Outline()
	summary.Columns = c.shared(r.Schema().Names())
	summary.KeysVary = r.Describe().Format == "json"
	batch, err := r.Next()
	if err == io.EOF {
		return nil
	}
	if err != nil {
		return err
	}
	summary.Rows = int(batch.NumRows())
	// A text is only ever cut where a table starts.
	summary.IsTable = c.kind == parts.Stacked || parts.Sample{
		Name: p.name, Columns: r.Schema(), Rows: batch, Siblings: c.names,
		Named: outline.Names != nil, OneRecord: summary.KeysVary && summary.Rows == 1,
	}.IsTable()
	return nil
}

func (c *container) shared(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return name == schema.Part })
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	slices.Sort(names)
	key := strings.Join(names, "\x00")
	if _, known := c.columns[key]; !known && len(names) > 0 {
		c.options.place.memory.Take(allowance.Directory, 2*len(key)+32*len(names))
		c.columns[key] = names
	}
	return c.columns[key]
}

// mostOpenings bounds the work on archives within archives, whose parts multiply.
const mostOpenings = 250_000

func openPart(p part, o Options) (*Reader, error) {
	*o.place.opened++
	if *o.place.opened > mostOpenings {
		return nil, &report.Error{Cause: "the file has too many parts within parts", Cure: "upload its archives one by one", Scope: report.WholeFile}
	}
	o.place.path = strings.TrimPrefix(o.place.path+"/"+p.name, "/")
	o.Settings.Part = settings.Literal(p.within)
	return own(o, p.open)
}

// blame names the part that an error is in, unless its line says enough.
func (c *container) blame(position int, err error) error {
	problem, isFiles := errors.AsType[*report.Error](err)
	if !isFiles || c.kind == parts.Stacked || c.kind == parts.Sheets && len(c.all) == 1 {
		return err
	}
	return parts.Blame(c.all[position].name, problem)
}
