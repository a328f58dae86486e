package transport

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/storage"
)

// cutShortLifetime is how long the cache keeps an answer whose optional work ran out of
// time. The cause may have been a busy machine, so the work is tried again, but seldom.
const cutShortLifetime = time.Minute

// extras is what a handler adds to its answer beside the body. The cache keeps it with
// the answer, so that a hit has the same effects as a call of the handler.
type extras struct {
	header http.Header
	about  Served
	use    usage.Use
	// observers are called each time the answer is given.
	observers []func(*Request)
	// keepWhile, unless it is nil, ends the answer's time in the cache by reporting false.
	keepWhile   func() bool
	uncacheable bool
}

// Served is the version that an answer is about.
type Served struct {
	storage.VersionKey
	ID int32
}

// AddHeader adds a header to the answer, also when that later comes from the cache.
func (r *Request) AddHeader(name, value string) {
	if r.extras.header == nil {
		r.extras.header = http.Header{}
	}
	r.extras.header.Add(name, value)
}

// SetHeader is [Request.AddHeader] for a header with one value. Unlike that, it may be called
// in a write's function, which runs more than once.
func (r *Request) SetHeader(name, value string) {
	r.extras.header.Del(name)
	r.AddHeader(name, value)
}

// About names the version that the answer is about, for [Config.OnServed].
func (r *Request) About(version Served) { r.extras.about = version }

// OnEachAnswer has fn called with this request, and with each later one that the cache
// gives the same answer. It must not wait, and it may keep about as much memory as the
// request's body takes.
func (r *Request) OnEachAnswer(fn func(*Request)) {
	r.extras.observers = append(r.extras.observers, fn)
}

// UnlessBusy gives fn some time for work that the answer can do without. Such work has a
// bounded share of the processors, and fn is not called while that share is taken. The
// cache then keeps the answer only until there is room to do better.
func (r *Request) UnlessBusy(limit time.Duration, fn func(context.Context)) {
	spare := r.transport.spare
	called := spare.Try(r.ctx, func() {
		ctx, cancel := context.WithTimeout(r.ctx, limit)
		defer cancel()
		fn(ctx)
		if ctx.Err() != nil {
			expiry := time.Now().Add(cutShortLifetime)
			r.extras.keepWhile = func() bool { return time.Now().Before(expiry) }
		}
	})
	if !called {
		r.extras.keepWhile = spare.Busy
	}
}

// deliver gives the extras their effect on one request. A large answer may be made twice,
// and is still observed once.
func (e *extras) deliver(r *Request, refused bool) {
	for name, values := range e.header {
		r.echo.Response().Header()[name] = slices.Clone(values)
	}
	if r.observed {
		return
	}
	r.observed = true
	for _, observe := range e.observers {
		observe(r)
	}
	if e.use != (usage.Use{}) && !refused {
		r.markUsage(e.use)
	}
	onServed := r.transport.config.OnServed
	if onServed != nil && r.route.IsCached && !refused && e.about != (Served{}) {
		onServed(r, e.about)
	}
}
