package render

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

// NewPromotionPage joins a plan with the promotion that it was made for. A subject may be in
// a promotion at several versions, so a change or a refusal says which one of the source it is about.
func NewPromotionPage(p plan.Plan, promotion plan.Promotion) PlanPage {
	page := PlanPage{Plan: p, Sources: map[string]string{}}
	for i := range min(len(p.Subjects), len(promotion.Versions)) {
		s, source := &page.Subjects[i], promotion.Versions[i]
		if s.Report != nil {
			page.Sources[s.Name] = source.Text
		}
		if s.Action == plan.Unchanged {
			continue
		}
		note := fmt.Sprintf("This is version %d of the source.", source.Version)
		if source.OnlyReferenced {
			note = fmt.Sprintf("This is version %d of the source, which a promoted schema refers to.", source.Version)
		}
		s.Notes = append(s.Notes, note)
	}
	return page
}
