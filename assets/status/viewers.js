import { find, perform, setAttribute, setRows, setText } from './dom.js';

/**
 * Viewers see this page too. Those who wait or may come back count, so that not even their first frame holds a secret.
 * @param {import('./api.js').Status} status
 */
export const audience = ({ viewers, away }) => [...viewers, ...away];

/** @param {import('./api.js').Status} status */
export function drawViewers(status) {
  const viewers = audience(status).sort((a, b) => a.id - b.id);
  find('#people').hidden = viewers.length === 0;
  setRows(find('#viewers'), '#viewer-row', viewers, (viewer) => viewer.id, (row, viewer) => {
    const away = status.away.includes(viewer);
    const icons = { offline: away, asking: viewer.waiting, controlled: viewer.control, watched: true };
    setAttribute(find('img', row), 'src', `icons/${Object.entries(icons).find(([, fits]) => fits)?.[0]}.svg`);
    setText(find('b', row), viewer.name);
    setText(find('.tag', row), viewer.role);
    setText(find('small', row), viewer.origin);

    const offered = {
      allow: viewer.waiting,
      deny: viewer.waiting,
      give: viewer.mayControl && !viewer.control && !viewer.waiting && !away,
      take: viewer.control,
      remove: !viewer.waiting,
    };
    for (const [name, shown] of Object.entries(offered)) {
      const button = find(`[name=${name}]`, row);
      button.hidden = !shown;
      button.onclick = () => perform({ name, viewer: viewer.id });
    }
  });
}
