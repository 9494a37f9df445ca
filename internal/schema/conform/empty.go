package conform

import (
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/rescue"
)

// convertKind is for values of another kind than a nested column's. Only {},
// which was text while it had no keys, fits: as a struct whose members are null.
func convertKind(a arrow.Array, to schema.Field) (arrow.ArrayData, []rescue.Misfit) {
	c := column.New(column.Decision{Field: to}, &column.Rules{})
	c.AppendNulls(a.Len())
	misfits := allMisfit(a, to.Name, "does not fit "+to.Type.String())
	if _, isText := a.(*array.String); !isText || to.Type.Kind != schema.Struct {
		return c.Data(), misfits
	}
	_, state := c.Values()
	for _, m := range misfits {
		if isEmptyObject(m) {
			state[m.Row] = simd.Valid
		}
	}
	return c.Data(), slices.DeleteFunc(misfits, isEmptyObject)
}

func isEmptyObject(m rescue.Misfit) bool { return strings.Join(strings.Fields(m.Text), "") == "{}" }
