package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

var words = strings.Fields("anchor barrel cable dynamo engine filter gasket hinge ingot jigsaw kettle lever mallet " +
	"needle oxide piston quartz rivet spindle timber union vessel washer yarn zinc Malmö Kraków")

// orders is the same for the same size. It has every common type, quoted commas, empty cells and some non-ASCII text.
func orders(size int) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	phrase := func(most int) string {
		text := words[random.IntN(len(words))]
		for range random.IntN(most) {
			if random.IntN(10) == 0 {
				text += ","
			}
			text += " " + words[random.IntN(len(words))]
		}
		if strings.Contains(text, ",") {
			return strconv.Quote(text)
		}
		return text
	}
	statuses := []string{"open", "shipped", "returned", "cancelled"}
	text := append(make([]byte, 0, size+1024), "order_id,customer_id,customer,day,quantity,amount,paid,status,note\n"...)
	for row := 0; len(text) < size; row++ {
		day := time.Date(2026, 1, 1+row/30_000, 0, 0, 0, 0, time.UTC)
		var note string
		if random.IntN(10) >= 3 {
			note = phrase(6)
		}
		text = fmt.Appendf(text, "%d,%d,%s,%s,%d,%.2f,%t,%s,%s\n", 1_000_000+row, 1+random.IntN(5_000_000), phrase(3), day.Format(time.DateOnly),
			1+random.IntN(199), 400*(random.ExpFloat64()+random.ExpFloat64()), random.IntN(5) > 0, statuses[random.IntN(len(statuses))], note)
	}
	return text
}
