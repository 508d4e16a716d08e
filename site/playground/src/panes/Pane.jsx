export function Pane({ id, title, tools, children }) {
  return (
    <section class="pane" id={id} aria-labelledby={`${id}-title`}>
      <header>
        <h2 id={`${id}-title`}>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

/** `tabs` are {name, badge, content}, and `chosen` is a signal with one's name. */
export function TabbedPane({ id, tabs, chosen, onChoose, tools, isBusy }) {
  const open = tabs.find(({ name }) => name === chosen.value) ?? tabs[0];
  const choose = (name) => {
    chosen.value = name;
    onChoose?.(name);
  };
  const move = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (tabs.indexOf(open) + step + tabs.length) % tabs.length;
    choose(tabs[next].name);
    event.currentTarget.children[next].focus();
  };
  return (
    <section class="pane" id={id} aria-label={open.name}>
      <header>
        <div role="tablist" onKeyDown={move}>
          {tabs.map(({ name, badge }) => (
            <button
              role="tab"
              aria-selected={name === open.name}
              aria-controls={`${id}-panel`}
              tabIndex={name === open.name ? 0 : -1}
              onClick={() => choose(name)}
            >
              {name} {badge}
            </button>
          ))}
        </div>
        {tools}
      </header>
      <div
        class="panel"
        id={`${id}-panel`}
        role="tabpanel"
        aria-label={open.name}
        aria-busy={isBusy}
        tabIndex={0}
      >
        {open.content}
      </div>
    </section>
  );
}

/** An algorithm's name as a reader says it. */
export const spoken = (algorithm) => algorithm.replace(/^MLGraphBuilder[./]/, "");
