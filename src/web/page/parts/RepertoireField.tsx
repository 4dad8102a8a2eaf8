// This module shows the field in which the user chooses the file of a repertoire.

export function RepertoireField({ file, onChoose }: { file?: File; onChoose: (file: File) => void }) {
  const choose = async (input: HTMLInputElement) => {
    const picked = input.files?.[0];
    if (!picked) return;
    // A browser cannot read a file again once it has been edited, so this keeps a copy.
    onChoose(new File([await picked.arrayBuffer()], picked.name));
    input.value = "";
  };
  return (
    <label class="wide chosen-file">
      Repertoire
      <span>{file?.name ?? "Choose a file…"}</span>
      <input type="file" aria-label="Repertoire" onChange={(event) => choose(event.currentTarget)} />
    </label>
  );
}
