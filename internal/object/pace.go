package object

import "time"

// leastBytes is what a body must give a worker in each s3.stall_timeout of waiting.
const leastBytes = 4 << 10

// pace tells a slow body from one that is getting nowhere. Only the time between begin and end counts.
type pace struct {
	quota  int
	period time.Duration
	// spare is a second period, on a new connection, for a read that has something to lose.
	spare bool

	got    int
	waited time.Duration
	since  time.Time
}

func (s *Store) newPace() pace {
	if s.health == nil {
		return pace{quota: 1, period: s.stall}
	}
	return pace{quota: leastBytes, period: s.stall, spare: true}
}

func (p *pace) begin() { p.since = time.Now() }

func (p *pace) end(bytes int) {
	p.waited += time.Since(p.since)
	p.got += bytes
	if p.got >= p.quota {
		p.got, p.waited = 0, 0
		p.spare = true
	}
}

func (p *pace) excuse(took time.Duration) { p.waited -= took }

func (p *pace) spent() time.Duration { return p.waited + time.Since(p.since) }

// allowance is what is left of the current period.
func (p *pace) allowance() time.Duration {
	if p.quota < leastBytes { // a command, whose Waiter decides when to give up
		return p.period
	}
	if p.spare && p.spent() >= p.period {
		return 2*p.period - p.spent()
	}
	return p.period - p.spent()
}

// goesOn reports whether a read that has failed is worth another try.
func (p *pace) goesOn() bool { return p.allowance() > 0 }
