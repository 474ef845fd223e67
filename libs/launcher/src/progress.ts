/** Tells the user of slow work, such as a download. */
export type Progress = (line: string) => void;
