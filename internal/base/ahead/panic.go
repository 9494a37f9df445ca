package ahead

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Panic is a panic of another goroutine, with the stack on which it began.
type Panic struct {
	Value any
	Stack string
}

func catch(run func()) (caught *Panic) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic: // from a queue that this goroutine reads
			caught = value
		default:
			caught = &Panic{Value: value, Stack: string(debug.Stack())}
		}
	}()
	run()
	return nil
}

// Error is what the runtime prints if nothing recovers, so it has the stack.
func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Format prints the value alone, so that a message reads the same whichever goroutine panicked.
func (p *Panic) Format(state fmt.State, verb rune) {
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), p.Value)
}

// LogValue gives a log both the value and the stack.
func (p *Panic) LogValue() slog.Value {
	return slog.GroupValue(slog.String("value", fmt.Sprint(p.Value)), slog.String("stack", p.Stack))
}
