package object

import "sync"

// partPool bounds the buffers in use, and lets the collector have the idle ones.
type partPool struct {
	inUse chan struct{}
	idle  sync.Pool
}

func newPartPool(bytes int64) *partPool {
	return &partPool{inUse: make(chan struct{}, bytes/partBytes)}
}

func (p *partPool) tryTake() *[partBytes]byte {
	select {
	case p.inUse <- struct{}{}:
	default:
		return nil
	}
	if buffer, ok := p.idle.Get().(*[partBytes]byte); ok {
		return buffer
	}
	return new([partBytes]byte)
}

func (p *partPool) give(buffer *[partBytes]byte) {
	p.idle.Put(buffer)
	<-p.inUse
}
