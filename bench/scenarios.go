package main

import "context"

var scenarios = []struct {
	name string
	run  func(context.Context, *rig, input) ([]line, error)
}{
	{"large", oneLargeObject},
	{"many", sixteenObjects},
	{"small", smallObjects},
	{"slow", slowStore},
	{"read", readingBack},
	{"history", longHistory},
	{"sync", syncing},
}

func (in input) large() workload { return workload{objects: []object{in.whole()}} }
func (in input) small() workload { return workload{objects: in.cut(3000, 4000)} }

func oneLargeObject(ctx context.Context, r *rig, in input) ([]line, error) {
	w := in.large()
	runs, err := r.race(ctx, w, worker, stock, relay)
	if err != nil {
		return nil, err
	}
	return append(againstBaselines("One large object", w.megabytesPerSecond(), runs), memoryLine("One large object", runs)...), nil
}

func sixteenObjects(ctx context.Context, r *rig, in input) ([]line, error) {
	w := workload{objects: in.cut(16, len(in.content)/4)}
	runs, err := r.race(ctx, w, worker, stock, relay)
	if err != nil {
		return nil, err
	}
	perCPU := w.megabytesPerCPUSecond().compare("16 objects, per CPU second", runs[worker], "stock pipeline", runs[stock])
	lines := append(againstBaselines("16 objects", w.megabytesPerSecond(), runs), perCPU)
	return append(lines, memoryLine("16 objects", runs)...), nil
}

func smallObjects(ctx context.Context, r *rig, in input) ([]line, error) {
	w := in.small()
	runs, err := r.race(ctx, w, worker, stock, relay)
	if err != nil {
		return nil, err
	}
	return againstBaselines("3,000 objects of 4 KB", w.filesPerSecond(), runs), nil
}

// slowStore takes the relay, with its single GET, for the speed of one connection.
func slowStore(ctx context.Context, r *rig, in input) ([]line, error) {
	w := in.large()
	w.slow = true
	runs, err := r.race(ctx, w, worker, relay)
	if err != nil {
		return nil, err
	}
	return []line{w.megabytesPerSecond().compare("One large object, slow S3", runs[worker], "one connection", runs[relay])}, nil
}

func readingBack(ctx context.Context, r *rig, in input) ([]line, error) {
	large, small := in.large(), in.small()
	lines, err := r.timeReaders(ctx, "one large load", large, large.megabytesPerSecond())
	if err != nil {
		return nil, err
	}
	more, err := r.timeReaders(ctx, "3,000 small loads", small, small.filesPerSecond())
	return append(lines, more...), err
}

func againstBaselines(work string, speed measure, runs map[contender][]cost) []line {
	return []line{
		speed.compare(work, runs[worker], "stock pipeline", runs[stock]),
		speed.compare(work, runs[worker], "relay", runs[relay]),
	}
}

type trial func() (cost, error)

// inTurns runs each trial once per round, so that a busy moment falls on all of them alike.
func (r *rig) inTurns(trials ...trial) ([][]cost, error) {
	runs := make([][]cost, len(trials))
	for range r.rounds {
		for i, try := range trials {
			spent, err := try()
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], spent)
		}
	}
	return runs, nil
}

func (r *rig) race(ctx context.Context, w workload, contenders ...contender) (map[contender][]cost, error) {
	var trials []trial
	for _, who := range contenders {
		trials = append(trials, func() (cost, error) { return r.load(ctx, who, w) })
	}
	runs, err := r.inTurns(trials...)
	byContender := map[contender][]cost{}
	for i, costs := range runs {
		byContender[contenders[i]] = costs
	}
	return byContender, err
}
