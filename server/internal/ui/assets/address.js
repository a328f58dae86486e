// The addresses of the page's views.

/** The registry's own address. It has no credentials, which fetch would refuse. */
export const registryURL = new URL("..", location.origin + location.pathname).href;

/** The name of the view that is shown. The list of subjects has the empty one. @returns {string} */
export const viewName = () => location.pathname.slice(location.pathname.lastIndexOf("/") + 1);

/** A parameter of the view that is shown. @param {string} name @returns {string | null} */
export const param = (name) => new URLSearchParams(location.search).get(name);

/** @param {string} path @param {Query} [query] @returns {string} */
export function link(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, String(one)]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}
