package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
)

// alterTimeout bounds the wait for a lock on the table, since new queries queue behind it.
const alterTimeout = "5s"

func (c *change) Reshape(ctx context.Context, columns schema.Schema) error {
	return c.write(ctx, func() error {
		old := c.found.record
		added := columns[len(old.Columns):]
		c.next.Columns = columns
		c.next.Names = slices.Concat(old.Names, nameNew(added.Names(), c.attributes))
		var err error
		if old.Exists() {
			err = c.alter(ctx)
		} else {
			// A table with no replica identity takes no deletions once a publication covers it.
			_, err = c.conn.Exec(ctx, fmt.Sprintf("create table %s (%s); alter table %[1]s replica identity full",
				c.table(), list(c.next.attributes(), attribute.definition)))
		}
		if err != nil {
			return err
		}
		return c.comment(ctx, len(old.Columns))
	})
}

// alter converts the rows aside first, so that queries are held up only while they are put back.
func (c *change) alter(ctx context.Context) error {
	var retyped []int
	for i, column := range c.found.Columns {
		if column.TypeName() != c.next.Columns[i].TypeName() {
			retyped = append(retyped, i)
		}
	}
	byCast, err := c.castsAreExact(ctx, retyped)
	if err == nil && !byCast {
		err = c.convertAside(ctx, retyped)
	}
	if err != nil {
		return err
	}
	if clauses := c.alterations(byCast); clauses != nil {
		statement := fmt.Sprintf("set local lock_timeout = '%s'; alter table %s %s; reset lock_timeout", alterTimeout, c.table(), strings.Join(clauses, ", "))
		if _, err := c.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	if byCast {
		return nil
	}
	return c.putBack(ctx)
}

func (c *change) alterations(byCast bool) (clauses []string) {
	for _, a := range c.next.attributes() {
		switch kind, exists := c.attributes[a.name]; {
		case !exists:
			clauses = append(clauses, "add column "+a.definition())
		case kind != a.kind && byCast:
			clauses = append(clauses, "alter column "+a.quoted()+" type "+a.kind)
		case kind != a.kind:
			clauses = append(clauses, "alter column "+a.quoted()+" type "+a.kind+" using null")
		}
	}
	return clauses
}

// castsAreExact holds for the commonest change alone: integers to floats that hold them all.
func (c *change) castsAreExact(ctx context.Context, retyped []int) (exact bool, err error) {
	if retyped == nil {
		return true, nil
	}
	doubts := []string{hasUnstored}
	for _, i := range retyped {
		if c.found.Columns[i].Type.Kind != schema.Int || c.next.Columns[i].Type.Kind != schema.Float || c.found.Names[i] == "" {
			return false, nil
		}
		doubts = append(doubts, fmt.Sprintf("%s not between %d and %d", quote(c.found.Names[i]), -1<<53, 1<<53))
	}
	err = c.conn.QueryRow(ctx, "select not exists (select from "+c.table()+" where "+strings.Join(doubts, " or ")+")").Scan(&exact)
	return exact, err
}

func (c *change) comment(ctx context.Context, firstNew int) error {
	var statements []string
	for i := firstNew; i < len(c.next.Names); i++ {
		name := c.next.Names[i]
		if text := commentOn(c.next.Columns[i], name); text != "" && name != "" {
			statements = append(statements, fmt.Sprintf("comment on column %s.%s is %s", c.table(), quote(name), literal(text)))
		}
	}
	if statements == nil {
		return nil
	}
	_, err := c.conn.Exec(ctx, strings.Join(statements, "; "))
	return err
}

// literal quotes text that has no NUL, for a statement that takes no parameters.
func literal(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(text) + "'"
}

// aside is a temporary table of new values for rows that the table has.
const aside = "pg_temp.arrowfeed_aside"

func (c *change) makeAside(ctx context.Context) error {
	_, err := c.conn.Exec(ctx, "create temporary table "+aside+" ("+list(c.next.attributes(), attribute.definition)+")")
	return err
}

// putBack leaves alone the rows that would stay the same, and the user's columns.
func (c *change) putBack(ctx context.Context) error {
	values := c.next.attributes()[len(keyAttributes):]
	of := func(alias string) func(attribute) string {
		return func(a attribute) string { return alias + "." + a.quoted() }
	}
	_, err := c.conn.Exec(ctx, fmt.Sprintf(`analyze %[1]s (%[2]s);
		update %[3]s t set %[4]s from %[1]s a where (%[5]s) = (%[6]s) and row(%[7]s)::text <> row(%[8]s)::text;
		drop table %[1]s`,
		aside, list(keyAttributes, attribute.quoted), c.table(),
		list(values, func(a attribute) string { return a.quoted() + " = a." + a.quoted() }),
		list(keyAttributes, of("t")), list(keyAttributes, of("a")), list(values, of("t")), list(values, of("a"))))
	return err
}

func (c *change) Restate(ctx context.Context, batches table.Batches) error {
	return c.write(ctx, func() error {
		if err := c.makeAside(ctx); err != nil {
			return err
		}
		if _, err := c.copyInto(ctx, aside, batches); err != nil {
			return err
		}
		return c.putBack(ctx)
	})
}
