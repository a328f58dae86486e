package transport

import (
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// On a site with [Site.SignedFor], an AWS signature is the only login. It covers the body, so it
// is checked in two steps: its headers before the body is read, and the rest afterwards.

// needsSignature reports whether the site's requests have to be signed.
func (router *Router) needsSignature() bool {
	return router.site.SignedFor != "" && router.config.Gate.access != nil
}

// admitSigned is [Gate.admit] for a signed request, but does not know the caller yet.
func (router *Router) admitSigned(r *Request) (err error) {
	gate := router.config.Gate
	if err := gate.origins.check(r.HTTP()); err != nil {
		return err
	}
	// Operations that differ only in their header, such as a get and a delete, take the same body.
	var mustCover []string
	if header := router.site.RouteHeader; header != "" {
		mustCover = append(mustCover, strings.ToLower(header))
	}
	r.signature, err = gate.access.Get().CheckSigned(r.HTTP(), clientAddress(r.HTTP()), router.site.SignedFor, mustCover...)
	return err
}

// verifySignature gives a signed request its caller, once the body has arrived. Only then is the
// request counted against the rate, or knowing a key's id would be enough to use up its user's.
func (router *Router) verifySignature(r *Request, x *exchange) error {
	if r.signature == nil {
		return nil
	}
	caller, err := r.signature.Verify(r.body)
	if err != nil {
		return err
	}
	x.user = caller.Name
	r.ctx = registry.WithCaller(r.ctx, caller)
	return router.limitRate(x, r.HTTP())
}
