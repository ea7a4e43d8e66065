export const openingHours = () => "9 to 5";
