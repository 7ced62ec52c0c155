/** A player's name, cut short if it must be. The number that tells two of one name apart stays. */
export function Name({ text, title }: { text: string; title?: string }) {
  const [, given, number] = /^(.+)( \(\d\))$/.exec(text) ?? [];
  return (
    <bdi class="name" title={title}>
      {number ? (
        <span class="numbered">
          <span>{given}</span>
          {number}
        </span>
      ) : (
        text
      )}
    </bdi>
  );
}
