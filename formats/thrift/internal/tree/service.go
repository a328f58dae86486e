package tree

import "github.com/schemaregistry/schema-registry/formats/thrift/internal/idl"

func (s *scope) addService(syntax *idl.Service) error {
	service := &Service{Decl: s.file.definitions[syntax.Name.Text], Close: syntax.Span().End - 1, methods: map[string]*Method{}}
	if syntax.Extends != nil {
		var err error
		service.Extends, err = s.baseService(syntax.Extends)
		if err != nil {
			return err
		}
	}
	for _, m := range syntax.Methods {
		if service.methods[m.Name.Text] != nil {
			return m.Name.Errorf("%s already has a method named %s", service.Name, m.Name.Text)
		}
		method, err := s.method(service, m)
		if err != nil {
			return err
		}
		service.Methods = append(service.Methods, method)
		service.methods[method.Name] = method
	}
	s.file.Services = append(s.file.Services, service)
	s.file.services[service.Name] = service
	return nil
}

// baseService finds the service that another extends. It must come first, so there is no cycle.
func (s *scope) baseService(name *idl.Name) (*Service, error) {
	for owner, local := range s.owners(name.Text) {
		base := owner.file.services[local]
		if base == nil {
			continue
		}
		depth := 0
		for ancestor := base; ancestor != nil; ancestor = ancestor.Extends {
			depth++
		}
		if depth >= idl.MaxDepth {
			return nil, name.Errorf("services extend each other more than %d deep", idl.MaxDepth)
		}
		return base, nil
	}
	return nil, name.Errorf("no service named %s is defined above this one, or included", name.Text)
}

// method makes the two structs that generated code has for a method, and names them as it does.
func (s *scope) method(service *Service, syntax *idl.Method) (*Method, error) {
	decl, err := s.decl(syntax.Node, syntax.Name, syntax.Annotations)
	if err != nil {
		return nil, err
	}
	label := service.Name + "." + decl.Name
	m := &Method{
		Decl:      decl,
		Service:   service,
		Oneway:    syntax.Oneway,
		Arguments: newStruct(decl, label+"_args"),
		Result:    newStruct(decl, label+"_result"),
	}
	if err := s.addFields(m.Arguments, syntax.Arguments); err != nil {
		return nil, err
	}
	if err := s.addFields(m.Result, syntax.Throws); err != nil {
		return nil, err
	}
	for i, thrown := range m.Result.Fields {
		if thrown.Type.Keyword != "exception" {
			return nil, syntax.Throws[i].Errorf("%s is no exception, so it cannot be thrown", thrown.Type.Label)
		}
		thrown.Requiredness = Optional
	}
	m.Result.Required = nil // The compiler ignores the keyword here.
	if syntax.Result.Name == "void" {
		return m, nil
	}
	returned, err := s.resolve(syntax.Result, 0)
	if err != nil {
		return nil, err
	}
	success := &Decl{File: s.file, Name: "success", Position: decl.Position}
	m.Result.add(&Field{Decl: success, Requiredness: Optional, Type: returned})
	return m, nil
}
