import { examine } from './api.js';
import { find, setRows, setText, toast } from './dom.js';
import { say } from './messages.js';

/** Runs the checks of `porthole doctor` and shows their findings. */
export async function drawDoctor() {
  const card = find('#doctor');
  if (card.ariaBusy === 'true') return;
  card.ariaBusy = 'true';
  try {
    const findings = await examine();
    setRows(find('#findings'), '#finding-row', findings, (finding) => finding.name, (row, finding) => {
      row.dataset.verdict = finding.verdict;
      setText(find('b', row), finding.title);
      setText(find('.tag', row), say(`doctor.${finding.verdict}`));
      setText(find('small', row), finding.text);
      setText(find('.note', row), finding.mend ?? '');
    });
    // The stop button must not promise a key that this desktop does not pass on.
    if (findings.some(({ name, verdict }) => name === 'hotkey' && verdict !== 'works')) {
      setText(find('#stop small'), say('doctor.hotkey.short'));
      find('#stop').removeAttribute('aria-keyshortcuts');
    }
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  } finally {
    card.ariaBusy = 'false';
  }
}

find('#examine').onclick = drawDoctor;
